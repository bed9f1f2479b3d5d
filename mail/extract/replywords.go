package extract

import "strings"

// The words with which mail clients introduce an earlier mail, in lower case.
// A language that is missing is still mostly recognised, by its dates,
// addresses and quote marks.

// wroteVerbs end or centre an attribution.
var wroteVerbs = commaList(`wrote, writes, quoting, a écrit, schrieb, geschrieben, escribió, escreveu, ha scritto, schreef,
	geschreven, skrev, skreiv, skrifaði, kirjoitti, kirjutas, napisał, napisała, napisał(a), pisze, napsal, napsal(a),
	napísal, napísal(a), napisao, napisao/la, zapisal, írta, a scris, va escriure, rašė, rakstīja, yazdı, έγραψε,
	написал, написала, написал(а), пишет, написав, написа, пише, כתב, כתב/ה, מאת, كتب, نوشت, لکھا, ने लिखा, লিখেছেন,
	เขียนว่า, đã viết, menulis, isinulat, aliandika, 写道, 寫道, 書きました, のメッセージ, のメール, 작성, 작성한 내용,
	napisala, napisana przez, scríobh, ysgrifennodd, idatzi du, shkroi, geskryf, жазды, напісаў, գրել է, დაწერა`)

// attributionOpeners stand before an attribution's date.
var attributionOpeners = commaSet(`on, le, am, el, em, il, op, den, på, dne, dňa, dnia, w, pe, în, pada, vào, noong, στις, в, 在, 於`)

// originalTitles stand between rules, above the mail that is answered.
var originalTitles = commaSet(`original message, original email, original mail, original, reply message, replied message,
	previous message, ursprüngliche nachricht, original-nachricht, originalnachricht, antwort nachricht,
	message d'origine, message d’origine, message original, mail original, mail d'origine, mensaje original,
	mensagem original, messaggio originale, oorspronkelijk bericht, origineel bericht, originalmeddelande,
	ursprungligt meddelande, oprindelig meddelelse, oprindelig besked, opprinnelig melding, alkuperäinen viesti,
	oryginalna wiadomość, wiadomość oryginalna, původní zpráva, původní e-mail, pôvodná správa, eredeti üzenet,
	mesaj original, missatge original, izvorna poruka, orijinal mesaj, özgün ileti, αρχικό μήνυμα, исходное сообщение,
	оригінальне повідомлення, вихідне повідомлення, оригинално съобщение, הודעה מקורית, الرسالة الأصلية, मूल संदेश,
	ข้อความต้นฉบับ, tin nhắn gốc, thư gốc, pesan asli, 原始邮件, 邮件原件, 回复的原邮件, 原始郵件, 原始訊息, 元のメッセージ, 원본 메시지, 원본 메일`)

// cutLineWords ask one to write above them.
var cutLineWords = commaList(`above this line, über dieser zeile, oberhalb dieser, au-dessus de cette ligne,
	encima de esta línea, acima desta linha, sopra questa riga, sopra questa linea, boven deze lijn, boven deze regel,
	выше этой`)

// forwardTitles stand above a forwarded mail.
var forwardTitles = commaSet(`forwarded message, begin forwarded message, weitergeleitete nachricht,
	anfang der weitergeleiteten nachricht, message transféré, début du message réexpédié, début du message transféré,
	mensaje reenviado, inicio del mensaje reenviado, mensagem encaminhada, mensagem reencaminhada,
	início da mensagem encaminhada, messaggio inoltrato, inizio messaggio inoltrato, doorgestuurd bericht,
	begin doorgestuurd bericht, vidarebefordrat meddelande, videresendt meddelelse, videresendt besked,
	start på videresendt besked, videresendt melding, välitetty viesti, edelleenlähetetty viesti, wiadomość przekazana,
	przekazana wiadomość, przekazana wiadomość dalej, přeposlaná zpráva, továbbított üzenet, mesaj redirecționat,
	yönlendirilmiş ileti, προωθημένο μήνυμα, пересылаемое сообщение, перенаправленное сообщение, пересланное сообщение,
	начало переадресованного сообщения, переслане повідомлення, הודעה שהועברה, رسالة معاد توجيهها, ข้อความที่ส่งต่อ,
	message transmis, vidarebefordrat mejl, välitetty viesti alkaa, začátek přeposílané zprávy, preposlaná správa,
	začiatok preposlanej správy, proslijeđena poruka, továbbított levél kezdete, początek przekazywanej wiadomości,
	treść przekazanej wiadomości, início da mensagem reencaminhada, iletilen ileti, iletilmiş mesaj,
	thư đã chuyển tiếp, pesan terusan, 转发的邮件, 转发邮件, 已转发邮件, 轉寄的郵件, 轉寄郵件, 転送メッセージ, 転送されたメッセージ, 전달된 메시지`)

// replyPrefixes begin the subject of an answer.
var replyPrefixes = commaSet(`re, r, aw, sv, antw, odp, res, rif, ynt, atb, vá, απ, σχετ, отв, ответ, відповідь, השב, رد, پاسخ,
	回复, 答复, 回覆, 答覆, 返信, 답장, 회신, ตอบกลับ, trả lời, bls`)

// forwardPrefixes begin the subject of a forward.
var forwardPrefixes = commaSet(`fwd, fw, wg, tr, rv, enc, i, doorst, vb, vl, pd, továbbítás, ilt, πρθ, пересл, הועבר,
	videresend, redir., إعادة توجيه, 转发, 轉寄, 転送, 전달`)

// A headerLabel is a field in the copy of an earlier mail's header.
type headerLabel uint8

const (
	labelFrom headerLabel = 1 << iota
	labelSent
	labelDate
	labelTo
	labelSubject
)

var headerLabels = labelTable(map[headerLabel]string{
	labelFrom: `from, von, de, da, van, från, fra, frá, lähettäjä, saatja, od, nadawca, feladó, de la, šalje, nuo, kimden,
		gönderen, daripada, pošiljatelj, από, от, от кого, від, מאת, من, از, प्रेषक, จาก, từ, dari, expéditeur, 发件人, 寄件者, 寄件人, 差出人, 送信者, 보낸 사람, 보낸사람`,
	labelSent: `sent, gesendet, envoyé, envoyé le, enviado, enviado el, enviada, enviada em, enviado em, inviato, verzonden,
		skickat, sendt, lähetetty, saadetud, wysłano, wysłane, odesláno, odoslané, elküldve, küldve, trimis, poslano,
		gönderildi, gönderilme, στάλθηκε, отправлено, надіслано, изпратено, נשלח, تم الإرسال, भेजा गया, ส่ง, đã gửi, dikirim,
		terkirim, dihantar, išsiųsta, nosūtīts, 发送时间, 已发送, 寄件日期, 傳送時間, 送信日時, 보낸 날짜, 보낸날짜`,
	labelDate: `date, datum, fecha, data, dato, päivämäärä, päiväys, dátum, tarih, ημερομηνία, дата, תאריך, التاريخ, تاریخ,
		दिनांक, วันที่, ngày, tanggal, message du, 日期, 时间, 日付, 日時, 날짜`,
	labelTo: `to, an, à, a, pour, para, aan, till, til, vastaanottaja, do, komu, címzett, către, prima, kime, προς, кому, до,
		אל, إلى, به, प्रति, ถึง, đến, tới, kepada, 收件人, 收件者, 宛先, 받는 사람, 받는사람`,
	labelSubject: `subject, betreff, objet, sujet, asunto, assunto, oggetto, onderwerp, ämne, emne, efni, aihe, teema, temat,
		předmět, predmet, tárgy, subiect, konu, θέμα, тема, относно, נושא, الموضوع, موضوع, विषय, เรื่อง, chủ đề, subjek, perihal,
		主题, 主旨, 主題, 件名, 제목`,
})

func labelTable(words map[headerLabel]string) map[string]headerLabel {
	table := map[string]headerLabel{}
	for label, list := range words {
		for _, word := range commaList(list) {
			table[word] = label
		}
	}
	return table
}

func commaList(list string) []string {
	words := strings.Split(list, ",")
	for i, word := range words {
		words[i] = strings.TrimSpace(word)
	}
	return words
}

func commaSet(list string) map[string]bool {
	set := map[string]bool{}
	for _, word := range commaList(list) {
		set[word] = true
	}
	return set
}
