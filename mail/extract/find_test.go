package extract

import (
	"encoding/json"
	"fmt"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/cubby/internal/need"
	"example.com/cubby/mail/parse"
)

// compose returns a mail of one part, which is HTML if it begins with a tag.
func compose(subject, body string) []byte {
	subtype := "plain"
	if strings.HasPrefix(body, "<") {
		subtype = "html"
	}
	return fmt.Appendf(nil, "From: Acme <hello@acme.example>\r\nSubject: %s\r\nContent-Type: text/%s; charset=utf-8\r\n\r\n%s",
		mime.BEncoding.Encode("utf-8", subject), subtype, strings.ReplaceAll(body, "\n", "\r\n"))
}

func findIn(subject, body string) Extracted { return Find(parse.Mail(compose(subject, body))) }

// answers returns the code's value, and the primary link's kind and URL, or "-".
func answers(e Extracted) (code, link string) {
	code, link = "-", "-"
	if e.OTP != nil {
		code = e.OTP.Value
	}
	if e.PrimaryLink != nil {
		link = e.PrimaryLink.Kind + " " + e.PrimaryLink.URL
	}
	return code, link
}

type inventedMail struct{ place, code, link, subject, body string }

func inventedMails(t testing.TB) (all []inventedMail) {
	for _, name := range []string{"codes.txt", "links.txt"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		cases := strings.Split(string(data), "\n=== ")
		line := strings.Count(cases[0], "\n") + 2
		for _, text := range cases[1:] {
			parts := strings.SplitN(text, "\n", 3)
			code, link, _ := strings.Cut(parts[0], " | ")
			all = append(all, inventedMail{fmt.Sprintf("%s:%d", name, line), code, link, parts[1], parts[2]})
			line += strings.Count(text, "\n") + 1
		}
	}
	return all
}

func TestFindInInventedMail(t *testing.T) {
	for _, m := range inventedMails(t) {
		code, link := answers(findIn(m.subject, m.body))
		if code != m.code || !strings.HasPrefix(link, m.link) {
			t.Errorf("%s %q: got %s | %s, want %s | %s", m.place, m.subject, code, link, m.code, m.link)
		}
	}
}

func TestFindInSamples(t *testing.T) {
	dir := need.Shared(t, "mail-samples/codes")
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected map[string]map[string]string // null is empty, and an absent key is unchecked
	if err := json.Unmarshal(data, &expected); err != nil {
		t.Fatal(err)
	}
	ungroup := strings.NewReplacer(" ", "", "-", "").Replace
	for name, want := range expected {
		raw, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		code, link := answers(Find(parse.Mail(raw)))
		if wanted, ok := want["code"]; ok && ungroup(code) != ungroup(wanted) {
			t.Errorf("%s: code %s, want %q", name, code, wanted)
		}
		_, url, _ := strings.Cut(link, " ")
		if wanted, ok := want["link"]; ok && url != wanted {
			t.Errorf("%s: link %s, want %q", name, link, wanted)
		}
	}
}

func TestCodeAsWrittenAndAsTyped(t *testing.T) {
	for _, c := range []struct{ text, code, value string }{
		{"482 913", "482 913", "482913"},
		{"004-213", "004-213", "004213"},
		{"482\u00a0913", "482 913", "482913"},
		{"482\u2011913", "482\u2011913", "482913"},
		{"4 8 2 9 1 3", "4 8 2 9 1 3", "482913"},
		{"\u200f\u202a482\u200b913\u202c", "482913", "482913"},
		{"٤٨٢٩١٣", "٤٨٢٩١٣", "482913"},
		{"๔๘๒๙๑๓", "๔๘๒๙๑๓", "482913"},
		{"𝟺𝟾𝟸𝟿𝟷𝟹", "𝟺𝟾𝟸𝟿𝟷𝟹", "482913"},
		{"Ｋ７ＰＸ２Ｍ", "Ｋ７ＰＸ２Ｍ", "K7PX2M"},
		{"K7P X2M", "K7P X2M", "K7PX2M"},
		{"k7Px-2mQ9", "k7Px-2mQ9", "k7Px-2mQ9"},
	} {
		got := findIn("Sign in", "Hi\u200b Zoë,\u00a0your login code is "+c.text+".").OTP
		if got == nil || got.Code != c.code || got.Value != c.value {
			t.Errorf("%q: got %+v, want %q typed as %q", c.text, got, c.code, c.value)
		}
	}
}

func TestPartOfSomethingElseIsNoCode(t *testing.T) {
	for _, text := range []string{
		"2027-01-02", "02/01/2027", "02.01.2027", "2026-2027", "14:3500", "$4829", "4829 €", "4829.13", "1,482,913",
		"4829 USD", "#482913", "+14155550134", "(415) 555-0134", "415 555 0134", "4242 4242 4242 4242", "****4821",
		"203.0.113.57", "482913@a.example", "https://a.example/482913", "a.example/482913", "482913.pdf", "scan_482913",
		"6-digit", "READY TO USE", "case-sensitive", "attached", "OK",
	} {
		if got := findIn("Sign in", "Your login code is "+text+".").OTP; got != nil {
			t.Errorf("%q gave the code %q", text, got.Code)
		}
	}
}

func TestEqualCodesAreOnlyCandidates(t *testing.T) {
	got := findIn("Codes", "Ada's login code is 482913.\nBob's login code is 771204.")
	if want := []Candidate{{"482913"}, {"771204"}}; got.OTP != nil || !slices.Equal(got.OTPCandidates, want) {
		t.Errorf("got %+v and %v, want no code and %v", got.OTP, got.OTPCandidates, want)
	}
}

func TestLinksAreListed(t *testing.T) {
	for body, want := range map[string][]Link{
		"See [https://a.example/v], (https://a.example/w_(x)) or [this](HTTP://a.example/y?z=1).": {
			{URL: "https://a.example/v"}, {URL: "https://a.example/w_(x)"}, {URL: "HTTP://a.example/y?z=1"},
		},
		"请打开https://a.example/页面。或https://a.example/v查看": {{URL: "https://a.example/页面"}, {URL: "https://a.example/v"}},
		`<a href="https://a.example/?a=1&amp;b=&amp;lt;"><img></a> <a href="https://a.example/?a=1&amp;b=&amp;lt;">Two</a>
		<a href="ftp://a.example/">no</a> <a href="/relative">no</a> <a href="https://">no</a> https://b.example/100%`: {
			{URL: "https://a.example/?a=1&b=&lt;", Text: "Two"}, {URL: "https://b.example/100%"},
		},
	} {
		if got := findIn("Links", body).Links; !slices.Equal(got, want) {
			t.Errorf("%q:\n got %v\nwant %v", body, got, want)
		}
	}
}

func TestHostIsWhereTheLinkLeads(t *testing.T) {
	for _, url := range []string{
		"https://bank.example@Other.example:8443/verify?token=9f8e7d",
		`https://other.example\@bank.example/verify?token=9f8e7d`,
	} {
		got := findIn("Verify", `<a href="`+url+`">Verify at bank.example</a>`).PrimaryLink
		if got == nil || got.Host != "other.example" {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}

func TestPrimaryLinkBehindManyOthers(t *testing.T) {
	var body strings.Builder
	for i := range 2 * maxLinks {
		fmt.Fprintf(&body, `<p><a href="https://a.example/item/%d">Thing</a></p>`, i)
	}
	got := findIn("Welcome", body.String()+`<a href="https://a.example/verify?token=9f8e7d">Verify your email</a>`)
	if got.PrimaryLink == nil || len(got.Links) != maxLinks {
		t.Errorf("got %+v and %d links", got.PrimaryLink, len(got.Links))
	}
}

func TestEitherPartMayHoldTheAnswer(t *testing.T) {
	const full = "Your login code is 482913. Or sign in: https://a.example/login?token=9f8e7d"
	for _, c := range []struct{ plain, html string }{
		{"This mail needs HTML.", "<p>" + full + "</p>"},
		{full, `<img src="cid:all">`},
		{"Your login code is 771204.", "<p>" + full + `</p><p style="display:none">Your login code is 550193.</p>`},
	} {
		raw := "Content-Type: multipart/alternative; boundary=b\n\n--b\n\n" + c.plain +
			"\n--b\nContent-Type: text/html\n\n" + c.html + "\n--b--\n"
		if code, link := answers(Find(parse.Mail([]byte(raw)))); code != "482913" || link != "login https://a.example/login?token=9f8e7d" {
			t.Errorf("%+v: got %s | %s", c, code, link)
		}
	}
}

func TestNothingFoundAsJSON(t *testing.T) {
	got, err := json.Marshal(Find(parse.Mail(nil)))
	if want := `{"otp":null,"otp_candidates":[],"primary_link":null,"links":[]}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

// Each entry must be found with its own sense, which catches a slip in the table
// as well as a longer entry that hides it.
func TestEveryWordOfTheTableIsFound(t *testing.T) {
	if _, err := newLexicon("colour red"); err == nil {
		t.Error("an unknown sense was accepted")
	}
	for row := range strings.Lines(wordTable) {
		name, entries, _ := strings.Cut(strings.TrimSpace(row), " ")
		bit := slices.Index(senseNames, name)
		if bit < 0 {
			continue
		}
		for entry := range strings.SplitSeq(entries, ",") {
			text, _ := tidy(strings.NewReplacer("*", "", "…", "xx").Replace(entry))
			if !senseOf(vocabulary().mentions(text)).has(1 << bit) {
				t.Errorf("%q is not found as %s", entry, name)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, m := range inventedMails(f) {
		f.Add(m.subject, m.body)
	}
	f.Fuzz(func(t *testing.T, subject, body string) {
		got := findIn(subject, body)
		if got.OTPCandidates == nil || got.Links == nil || len(got.OTPCandidates) > maxCandidates || len(got.Links) > maxLinks {
			t.Fatalf("lists out of bounds: %+v", got)
		}
		if otp := got.OTP; otp != nil {
			typed, _ := tidy(otp.Code)
			ungroup := strings.NewReplacer(" ", "", "-", "", "|", "").Replace
			if !utf8.ValidString(otp.Code) || ungroup(typed) != ungroup(otp.Value) || got.OTPCandidates[0].Value != otp.Value {
				t.Fatalf("code and value disagree: %+v, %v", otp, got.OTPCandidates)
			}
		}
		if link := got.PrimaryLink; link != nil && (link.Host == "" || !strings.HasPrefix(strings.ToLower(link.URL), "http")) {
			t.Fatalf("not a web link: %+v", link)
		}
	})
}

// BenchmarkWordTable is what the first mail after a start pays.
func BenchmarkWordTable(b *testing.B) {
	for b.Loop() {
		if _, err := newLexicon(wordTable); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkFind leaves out parsing and rendering, which a message does once.
func BenchmarkFind(b *testing.B) {
	const prose = "We have added a few things to your workspace since March 2026, and the team would like to hear what you think of them. "
	for _, shape := range []struct{ name, unit string }{
		{"prose", prose},
		{"html", `<table role="presentation" width="100%"><tr><td style="padding:12px 24px;font-family:Helvetica,Arial,sans-serif;` +
			`font-size:16px;line-height:24px;color:#303134"><p style="margin:0 0 16px">` + prose +
			`</p><a style="color:#1a73e8;text-decoration:none" href="https://t.example/c/9f8e7d6c5b4a?n=@">Read on</a></td></tr></table>`},
		{"russian", "С марта мы добавили в ваше рабочее пространство несколько вещей и хотим узнать, что вы о них думаете. "},
		{"chinese", "自三月以来，我们为您的工作区增加了一些功能，希望听到您的意见。"},
		{"codes", "code 48@ "},
		{"digits", "1 "},
		{"urls", "verify https://a.example/verify/@ "},
		{"word", "koodi"},
		{"ifs", "if "},
		{"slashes", "a/"},
		{"marks", "4\u200b"},
		{"punctuation", "code 4821 " + strings.Repeat("-", 500)},
	} {
		for _, kb := range []int{4, 40, 400, 4000} {
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, kb), func(b *testing.B) {
				var body strings.Builder
				for i := 0; body.Len() < kb*1000; i++ {
					body.WriteString(strings.ReplaceAll(shape.unit, "@", fmt.Sprint(i)))
				}
				m := parse.Mail(compose("Sign in", body.String()+"\nYour login code is 482913."))
				Find(m)
				b.SetBytes(int64(body.Len()))
				for b.Loop() {
					Find(m)
				}
			})
		}
	}
}
