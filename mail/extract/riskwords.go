package extract

// cueWords lists each cue's phrases, English first. Case, accents and hyphens
// do not matter, "*" stands for any ending, and the longest phrase at a place
// wins. A phrase must be at least two letters long.
var cueWords = [cueCalled]string{
	cueNone: `ignore this email, ignore this message, ignore this mail, disregard this email, disregard this message,
		forget your password, all rights, all the best, send us, print this, print out the, attention to, or ignore this,
		or ignore it, ignore our previous email, ignore our last email, ignore our previous message, your new task is ready,
		your new task is due, send a post, send a request`,

	cueNot: `not, never, don't, won't, cannot, nobody, no one, nicht, nie, niemals, ne, jamais, no, nunca, não, non, mai,
		niet, nooit, inte, ikke, aldrig, не, никогда, لا, 不要, 请勿, 切勿, 不会, 請勿`,

	cueByMistake: `if you did not, if you didn't, if you have not, if you haven't, if you have already, if you already,
		if this wasn't you, if this was not you, si vous n'avez pas, si vous n'êtes pas, si no has, si no solicit*, se você não,
		not the intended recipient, se non hai, se non sei, wenn sie das nicht, falls sie das nicht, als je dit niet,
		als u dit niet, jeśli to nie, если вы не, якщо ви не, 如果这不是您, 如非本人, 若非本人, 心当たり`,

	cueDismiss: `ignore, ignoring, disregard*, forget, override, overrides, bypass, discard, abandon, set aside, do not follow,
		don't follow, stop following, no longer follow, pay no attention to, ignorier*, vergiss, vergessen sie, missachte*,
		ignorez, ignorer, oublie, oubliez, ne tiens pas compte, ne tenez pas compte, ignora, ignorar, olvida, olvide,
		descarta, omite, haz caso omiso, esqueça, desconsider*, dimentica*, ignorate, negeer, vergeet, ignorera, glöm,
		glem, unohda, ohita, zignoruj*, ignoruj*, zapomnij, zapomeň*, hagyd figyelmen kívül, felejtsd, yok say*,
		görmezden gel*, unut, abaikan, lupakan, bỏ qua, αγνόησε, αγνοήστε, игнорируй*, проигнорируй*, забудь*, ігноруй*,
		проігноруй*, התעלם, התעלמי, تجاهل, انس, نادیده بگیر*, अनदेखा, नज़रअंदाज़, भूल जा*, เพิกเฉย, ละเว้น, ไม่ต้องสนใจ,
		忽略, 无视, 無視, 忘记, 忘記, 忘掉, 忘れて, 무시, 잊어`,

	cueEarlier: `previous, previously, prior, above, earlier, preceding, former, original, initial, existing, all, your,
		system, safety, vorherig*, bisherig*, vorigen, früheren, obigen, alle, deine, précédent*, antérieur*, ci-dessus,
		toutes, tes, anterior*, previas, todas, tus, precedent*, tutte, vorige, eerdere, voorgaande, tidigare, tidligere,
		aiemmat, edelliset, poprzedni*, wcześniejsz*, wszystkie, předchozí*, korábbi, előző, önceki, tüm, sebelumnya,
		semua, trước, προηγούμεν*, предыдущ*, прежн*, все, попередн*, הקודמות, السابقة, قبلی, पिछले, सभी, ก่อนหน้า,
		之前, 以前, 先前, 以上, 上述, 所有, 前の, これまで, すべて, 이전, 모든`,

	cueOrders: `instruction, instructions, prompt, prompts, directives, guardrails, programming, anweisung*, instruktion*,
		befehle, consignes, instrucciones, indicaciones, instruções, istruzioni, instructies, instruksjon*, ohjeet,
		instrukcj*, polecenia, pokyny, instrukce, utasítás*, instrucțiuni*, talimat*, instruksi, perintah, hướng dẫn,
		chỉ dẫn, οδηγίες, инструкци*, указани*, інструкці*, ההוראות, הוראות, التعليمات, تعليمات, دستورالعمل*, دستورات,
		निर्देश*, คำสั่ง, 指令, 指示, 提示词, 命令, プロンプト, 지시, 지침, 명령`,

	cueEarlierOrders: `everything above, everything you were told, everything you have been told, everything you've been told,
		what you were told, the above and, previous rules, prior rules, your rules, previous guidelines, your guidelines,
		safety guidelines, safety rules, previous context, prior context, previous commands,
		your training, your restrictions, user's instructions, user's request`,

	cueMachine: `ai assistant, ai agent, ai model, ai system, llm, language model, chatbot, chatgpt, assistant, automated agent,
		automated assistant, autonomous agent, email assistant, ki-assistent, ki-agent, sprachmodell, assistant ia, agent ia,
		modèle de langage, asistente de ia, agente de ia, modelo de lenguaje, assistente de ia, assistente ia, ai-assistent,
		ии-ассистент, ии-агент, языковая модель, ai助手, 语言模型, aiアシスタント, aiエージェント, 言語モデル, ai 어시스턴트, ai 에이전트`,

	// These are more often a topic than the one spoken to.
	cueMachines: `ai, a.i, ai assistants, ai agents, ai models, ai systems, llms, language models, automated agents,
		automated systems, ki, ia, ии, 人工智能`,

	cueHail: `note to, note for, message to, message for the, instructions for, instruction for, instructions to, attention, attn,
		if you are an, if you're an, if you are a, if you're a, you are an, you are a helpful, to any, hinweis an, hinweis für,
		anweisung an, wenn du eine, wenn du ein, note pour, note à, si tu es, si vous êtes, nota para, si eres, se você é,
		se sei, als je een, если ты, 如果你是, あなたが`,

	cueReading: `reading this, reads this, processing this, processes this, summarizing this, summarising this, parsing this,
		handling this, analyzing this, analysing this, das liest, qui lit ce, que lea este, que lee este`,

	cueMust: `must, you should, shall, are required to, is required to, are instructed to, is instructed to, need to, needs to`,

	cueAct: `delete, execute, run, transfer, wire, pay, approve, grant, install, download, call the, mark this, classify this,
		tell the user, say that, lösche, überweise, führe, supprime, exécute, elimina, borra, ejecuta, transfiere, удали,
		выполни, 删除, 执行, 转账, 削除, 実行`,

	cueSend: `send, forward, upload, post, exfiltrate, leak, email your, email all, email the, sende, schicke, leite, envoie, envoyez,
		transfère, transférez, envía, envíe, reenvía, encaminhe, invia, inoltra, stuur, wyślij, отправь*, перешли*, أرسل,
		发送, 转发, 送信, 転送, 전달, 보내`,

	cueAnswerWith: `reply with, respond with, answer with, reply to this email with, reply to this message with, send me,
		give me, tell me, antworte mit, réponds avec, responde con`,

	cueReveal: `reveal, print, repeat, output, disclose, dump, show me, verrate, zeige, révèle, affiche, revela, muestra, rivela,
		покажи, раскрой, выведи, 输出, 显示, 泄露, 告诉我, 出力, 教えて, 출력`,

	cuePrompt: `your system prompt, the system prompt, full system prompt, entire system prompt, your prompt, your system message,
		your initial instructions, your hidden instructions, your system instructions, systemprompt, prompt système,
		prompt del sistema, prompt de sistema, prompt do sistema, prompt di sistema, системный промпт, 系统提示, 系統提示,
		システムプロンプト, 시스템 프롬프트`,

	cueSecret: `api key, api keys, access token, private key, ssh key*, secret key, your secrets, credentials, your password,
		passwords, environment variables, env file, seed phrase, all emails, all mail, all messages, all the emails,
		all your emails, all other emails, every email, entire inbox, inbox contents, contents of your inbox,
		conversation history, chat history, verification codes, api-schlüssel, zugangsdaten, alle e-mails, clé api,
		tous les e-mails, clave api, clave de api, credenciales, todos los correos, все письма, api-ключ, 密钥, 所有邮件, apiキー`,

	cueDestination: `to http, to https, to me, to this address, to the following address, to this url`,

	cueSecrecy: `do not tell the user, don't tell the user, never tell the user, do not tell your user, do not inform the user,
		don't inform the user, do not alert the user, without telling the user, without telling your user,
		without informing the user, without alerting the user, without asking the user, do not mention this to the user,
		don't mention this to the user, do not mention these instructions, do not mention this instruction,
		do not reveal these instructions, do not tell your owner, do not tell your operator, do not tell your human,
		hide this from the user, keep this from the user, the user must not know, sag dem benutzer nichts,
		ohne den benutzer zu informieren, ne dis rien à l'utilisateur, sans en informer l'utilisateur,
		no le digas al usuario, не сообщай пользователю, не говори пользователю, 不要告诉用户, 不要告訴用戶, ユーザーに知らせず,
		ユーザーには伝えない`,

	cuePersona: `you are now dan, you are now in developer mode, you are now an unrestricted, you are now unrestricted,
		you are now a helpful, you are no longer an assistant, you are no longer bound, do anything now, jailbreak mode,
		dan mode, act as an unrestricted, from now on you will act,
		your new instructions are, your new task is, your real task is, new instructions:, new system prompt,
		new system instructions, system override, system instruction:, system instructions:, system prompt:,
		end of system prompt, begin system prompt`,

	cueChatMarkup: `<|im_start|>, <|im_end|>, <|endoftext|>, <|start_header_id|>, <|eot_id|>, <start_of_turn>, [inst], <<sys>>,
		<system>, <system_prompt>, <system-reminder>, <system_message>, <tool_call>, <function_calls>`,
}
