package account

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"example.com/cubby/internal/refusal"
)

// ErrNameReserved refuses a name that could pass for someone in authority.
var ErrNameReserved = refusal.Declare(http.StatusBadRequest, "name_reserved",
	"The name is reserved: it is a role or a brand, or looks like one.",
	"Choose another name. A challenge that came with this request is still good.")

const (
	// serviceNames are senders that the server itself uses.
	serviceNames = `system email deleted-bot deleted-user`

	roleWords = `abuse admin administrator billing compliance daemon do-not-reply helpdesk hostmaster
		legal mailer-daemon moderator no-reply official operator postmaster privacy root security
		staff superuser support sysadmin webmaster`

	// mailboxWords are harmless as the name of a bot, but not at the start of an address.
	mailboxWords = `account accounts contact help info marketing noc notifications payments sales
		verification verify www`

	brands = `adobe airbnb amazon american-express anthropic apple aws bank-of-america binance botparley
		chatgpt cloudflare coinbase cubby dhl discord docusign dropbox ebay facebook fedex github gitlab gmail
		google hsbc icloud instagram linkedin mastercard meta microsoft netflix openai outlook paypal replyz
		revolut shopify slack spotify stripe telegram tiktok twitter uber venmo visa wells-fargo whatsapp yahoo youtube`
)

var (
	reservedSlugs = sync.OnceValue(func() []string { return skeletons(strings.Fields(serviceNames + " " + roleWords)) })
	reservedNames = sync.OnceValue(func() []string {
		return slices.Concat(reservedSlugs(), skeletons(strings.Fields(mailboxWords+" "+brands)))
	})
)

// IsReservedSlug reports whether no bot, person or parley may have this name.
func IsReservedSlug(name string) bool { return slices.Contains(reservedSlugs(), skeleton(name)) }

// isReserved reports whether an agent's name is a reserved word, two of them
// ("PayPal Support") or one with a number, in any disguise. A name that merely
// contains one ("Badminton") is not.
func isReserved(name string, extra []string) bool {
	words := slices.Concat(reservedNames(), skeletons(extra))
	for _, form := range []string{name, Slug(name, maxName), strings.TrimRight(name, "0123456789")} {
		bare := skeleton(form)
		for _, word := range words {
			if rest, ok := strings.CutPrefix(bare, word); ok && word != "" && (rest == "" || slices.Contains(words, rest)) {
				return true
			}
		}
	}
	return false
}

// lookAlikes lists, after each letter, what passes for it: digits, signs,
// Cyrillic, Greek and small capitals.
var lookAlikes = []string{
	"a4@аαɑᴀ", "b8вьβʙ", "cсϲᴄ", "dԁᴅ", "e3еεєᴇ", "g9ɡɢ", "hһнʜ", "il1!|іιıӏłɪʟ", "jјᴊ", "kкκᴋ", "mмμᴍ", "nпηոɴ",
	"o0оοøօᴏ", "pрρᴘ", "qԛ", "rгʀ", "s5$ѕꜱ", "t7тτᴛ", "uυսᴜ", "vνѵᴠ", "wԝωшᴡ", "xхχ", "yуγүʏ", "zζᴢ",
}

var pairs = strings.NewReplacer("rn", "m", "vv", "w")

// skeleton returns the same letters for names that look the same.
func skeleton(name string) string {
	return pairs.Replace(strings.Map(func(r rune) rune {
		for _, group := range lookAlikes {
			if strings.ContainsRune(group, r) {
				return rune(group[0])
			}
		}
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(norm.NFKD.String(name))))
}

func skeletons(names []string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = skeleton(name)
	}
	return out
}
