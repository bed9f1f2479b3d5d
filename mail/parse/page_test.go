package parse_test

import (
	"strings"
	"testing"

	"example.com/cubby/mail/parse"
)

func htmlMail(html string) *parse.Message {
	return parse.Mail([]byte(typed("text/html; charset=utf-8", html)))
}

func TestTextFromHTML(t *testing.T) {
	for html, want := range map[string]string{
		`<p style="color:#303134">Your code is 771204</p>`:                                           "Your code is 771204",
		"<h1>One</h1>two\n  <b>th</b>ree<br>four<br><br><br>five":                                    "One\n\ntwo three\nfour\n\nfive",
		"<table><tr><td>123456<td>789<tr><th>a</th><td></td><td>b</table>c":                          "123456\t789\na\tb\nc",
		"<ul><li>a<li>b</ul><pre>c\nd</pre>":                                                         "a\nb\n\nc\nd",
		"<span>4</span><span>8</span>&nbsp;&amp;lt; soft&shy;ly &zwnj; x":                            "48 &lt; softly x",
		"<head><title>T</title><style>p{}</style><script>x</script><p>a":                             "a",
		"<title/><!--[if mso]>b<![endif]--><noscript><i>a</i></noscript>":                            "a",
		`<a href=" https://a.example/?a=1&amp;b=2&copy=3 ">Open</a> now`:                             "Open <https://a.example/?a=1&b=2&copy=3> now",
		`<a href="https://a.example">https://a.example</a>`:                                          "https://a.example",
		`<a href="mailto:a@x.org">a@x.org</a> <a href="#top">up</a>`:                                 "a@x.org up",
		`<a href="java&#10;script:alert(1)">a</a>`:                                                   "a",
		`<a href="https://a.example"><img alt="Logo"></a><p>Hi`:                                      "Logo <https://a.example>\nHi",
		`<p>Hi<p><a href="https://a.example"><img alt="Go"></a><p>Bye`:                               "Hi\nGo <https://a.example>\n\nBye",
		`<a href="https://a.example">a<a href="https://b.example">b`:                                 "a <https://a.example>b <https://b.example>",
		`<p><a href="h:a"><div>Go</div></a></p>`:                                                     "Go <h:a>",
		`<a href="h:a"><table bgcolor=black><td><a href="h:b" style="color:#fff">Go</a></table></a>`: "Go <h:b>",
		"a<blockquote>b<blockquote>c</blockquote></blockquote>d":                                     "a\n\n> b\n> \n> c\n\nd",
		strings.Repeat("<font>", 1000) + "a<p hidden><b>b</b></p>c":                                  "ac",
	} {
		equal(t, html[:min(len(html), 90)], htmlMail(html).Text, want)
	}
}

func TestHiddenText(t *testing.T) {
	cases := []string{
		`<p hidden>secret<p>shown`,
		`<template>secret</template>shown`,
		`<table><tr><td hidden>secret<td>shown</table>`,
		`<div hidden><table><td></div>secret</table></div>shown`,
		`<span hidden><o:p>secret</span>shown`,
		`<style>/* a */ @import "b"; .A, #c { display: none }</style><p class="x a">secret</p>shown`,
		`<p id=c>secret</p>shown<style>p#c{display:none}</style>`,
		`<style>@media (max-width:600px){.a{display:none}} .b{display:none}</style><p class=a>shown<p class=b>secret`,
		`<style>.a{display:none}</style><p class=a style="display:block">shown<p class=a>secret`,
		`<div style="font-size:0px">secret<div style="font-size:13px">shown</div></div>`,
		`<div style="font-size:0"><p style="font-size:2em">secret</div>shown`,
		`<div style="visibility:hidden">secret<b style="visibility:visible">shown</b></div>`,
		`<table bgcolor="#123456"><td><font color=white>shown</font><font color="#123456">secret`,
		`<p style="background:url(a.png);color:#fff">shown<p style="color:#fff">secret`,
		`<style>td a{background:blue}</style><td><a style="color:#fff">shown</a><p hidden>secret`,
		`<style>.b{color:#fff!important}</style><a class=b style="color:#00f;background:#00f">shown</a><p hidden>secret`,
		`<style>td a{color:#fff!important}</style><td><a style="color:#00f;background:#00f">shown</a><p hidden>secret`,
		`<style>p{display:none!important}</style><div style="height:1%;overflow:hidden">shown</div><p style="display:block">secret`,
		`<p style="height:0">shown<p hidden><a href="https://a.example">secret</a>`,
	}
	for _, style := range []string{
		"DISPLAY : None !important", "display:/**/none", "opacity:0", "font-size:1px", "font:0/0 a", "color:transparent",
		"color:#FEFEFE", "color:rgb(255, 255, 255)", "color:rgba(0,0,0,0)", "color:#000;background-color:black",
		"max-height:0;overflow:hidden", "width:0;overflow:hidden", "position:absolute;left:-9999px", "text-indent:-100em",
		"transform:scale(0)",
	} {
		cases = append(cases, `<div style="`+style+`"><b>secret</b></div>shown`)
	}
	for _, html := range cases {
		if m := htmlMail(html); m.Text != "shown" || m.Page().Hidden != "secret" {
			t.Errorf("%s: shows %q and hides %q", html, m.Text, m.Page().Hidden)
		}
	}
}

func TestPage(t *testing.T) {
	page := htmlMail(`<h1>Hello</h1><table><tr><td>4<td><span style="letter-spacing:4px">8</span>
		<tr><td bgcolor="#0055ff"><a href="https://a.example/v">Confirm <b>it</b></a></table>
		<a href="https://a.example/u">Leave</a><!-- made by hand --><div class="gmail_quote">Earlier</div>`).Page()
	texts := func(spans []parse.Span) (all []string) {
		for _, s := range spans {
			all = append(all, page.Text[s.Start:s.End])
		}
		return all
	}
	equal(t, "emphasis", texts(page.Emphasis), []string{"Hello", "8", "it"})
	equal(t, "cells", texts(page.Cells), []string{"4", "8", "Confirm it"})
	equal(t, "quotes", texts(page.Quotes), []string{"Earlier"})
	equal(t, "notes", strings.TrimSpace(page.Notes), "made by hand")
	equal(t, "links", page.Links, []parse.Link{
		{URL: "https://a.example/v", Text: "Confirm it", Start: 11, End: 21, Button: true},
		{URL: "https://a.example/u", Text: "Leave", Start: 22, End: 27},
	})
	equal(t, "page of a plain mail", parse.Mail([]byte("\nHi")).Page(), nil)
}
