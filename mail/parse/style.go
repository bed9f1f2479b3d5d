package parse

import (
	"bytes"
	"strconv"
)

// trait is one thing that CSS can say about an element, as far as it bears on
// what is seen and what stands out.
type trait uint32

const (
	undisplayed trait = 1 << iota
	block
	inline
	invisible
	transparent
	flat    // no height
	narrow  // no width
	clipped // what overflows is cut off
	offset  // far from where it would be
	placed  // positioned, so that an offset applies
	displaced
	tiny
	large
	bold
	spaced
	monospace
	preformatted
	padded
	hasColor
	hasBackground
)

// style is a set of declarations. A trait in declared but not in on was
// switched off, which overrides what a parent or a weaker rule says.
type style struct {
	declared, on, important trait
	color, background       color
}

func (s *style) set(t trait, on bool) {
	s.declared |= t
	if s.on &^= t; on {
		s.on |= t
	}
}

func (s style) has(t trait) bool { return s.on&t == t }

// override lays other's declarations over s.
func (s *style) override(other style) {
	wins := other.declared &^ (s.important &^ other.important)
	s.declared, s.important = s.declared|wins, s.important|other.important
	s.on = s.on&^wins | other.on&wins
	if wins&hasColor != 0 {
		s.color = other.color
	}
	if wins&hasBackground != 0 {
		s.background = other.background
	}
}

// removes reports whether s takes an element out of view with all that is in it.
func (s style) removes() bool {
	return s.on&(undisplayed|transparent|displaced) != 0 ||
		s.has(flat|clipped) || s.has(narrow|clipped) || s.has(offset|placed)
}

// styleCache spares parsing the style attributes that a template repeats.
type styleCache map[string]style

func (c styleCache) parse(css []byte) style {
	const capacity = 1024
	s, ok := c[string(css)]
	if !ok {
		key := string(css)
		if s = parseStyle(withoutComments(lowerASCII(css))); len(c) < capacity {
			c[key] = s
		}
	}
	return s
}

// parseStyle reads lower-case CSS declarations.
func parseStyle(css []byte) style {
	var normal, important style
	for declaration := range bytes.SplitSeq(css, []byte(";")) {
		property, value, _ := bytes.Cut(declaration, []byte(":"))
		value, _, isImportant := bytes.Cut(value, []byte("!"))
		switch property, value = bytes.TrimSpace(property), bytes.TrimSpace(value); {
		case len(value) == 0:
		case isImportant:
			important.declare(property, value)
		default:
			normal.declare(property, value)
		}
	}
	important.important = important.declared
	normal.override(important)
	return normal
}

func (s *style) declare(property, value []byte) {
	const farAway = -999 // pixels
	switch string(property) {
	case "display":
		s.set(undisplayed, string(value) == "none")
		s.set(block, string(value) == "block")
		s.set(inline, bytes.HasPrefix(value, []byte("inline")))
	case "visibility":
		s.set(invisible, string(value) == "hidden" || string(value) == "collapse")
	case "opacity":
		s.set(transparent, atMost(value, 0.05))
	case "height", "max-height":
		s.set(flat, s.has(flat) || atMost(value, 1))
	case "width", "max-width":
		s.set(narrow, s.has(narrow) || atMost(value, 1))
	case "overflow", "overflow-x", "overflow-y":
		s.set(clipped, string(value) == "hidden" || string(value) == "clip")
	case "position":
		s.set(placed, string(value) != "static")
	case "left", "top", "right":
		s.set(offset, s.has(offset) || atMost(value, farAway))
	case "text-indent", "margin-left", "margin-top":
		s.set(displaced, s.has(displaced) || atMost(value, farAway))
	case "clip", "clip-path", "transform":
		s.set(displaced, s.has(displaced) || leavesNothing(value))
	case "padding":
		s.set(padded, bytes.ContainsAny(value, "123456789"))
	case "white-space":
		s.set(preformatted, bytes.HasPrefix(value, []byte("pre")))
	case "color":
		s.setColor(value)
	case "background", "background-color", "background-image":
		s.setBackground(value)
	default:
		s.declareFont(property, value)
	}
}

func (s *style) declareFont(property, value []byte) {
	switch string(property) {
	case "font":
		for word := range bytes.FieldsSeq(value) {
			size, _, _ := bytes.Cut(word, []byte("/"))
			if string(word) == "bold" {
				s.set(bold, true)
			} else if last := len(size) - 1; last >= 0 && (size[0] == '0' || size[0] <= '9' && size[last] > '9') {
				s.setFontSize(size)
			}
		}
	case "font-size":
		s.setFontSize(value)
	case "font-weight":
		weight, _ := pixels(value)
		s.set(bold, weight >= 600 || bytes.HasPrefix(value, []byte("bold")))
	case "font-family":
		s.set(monospace, bytes.Contains(value, []byte("mono")) || bytes.Contains(value, []byte("courier")))
	case "letter-spacing":
		spacing, _ := pixels(value)
		s.set(spaced, spacing >= 1)
	}
}

func (s *style) setFontSize(value []byte) {
	size, ok := pixels(value)
	relative := value[len(value)-1] == '%' || bytes.HasSuffix(value, []byte("em")) && !bytes.HasSuffix(value, []byte("rem"))
	// A share of the parent's size cannot undo a size of zero.
	if isTiny := ok && size <= 2; isTiny || !relative && string(value) != "inherit" {
		s.set(tiny, isTiny)
	}
	s.set(large, size >= 20 || bytes.Contains(value, []byte("x-large")))
}

func (s *style) setColor(value []byte) {
	if string(value) != "inherit" {
		s.set(hasColor, true)
		s.color = parseColor(value)
	}
}

func (s *style) setBackground(value []byte) {
	c := parseColor(value)
	// An image covers whatever colour is declared beside it.
	if c == noColor || string(value) == "none" || s.has(hasBackground) && s.background == unknownColor {
		return
	}
	s.set(hasBackground, true)
	s.background = c
}

// leavesNothing recognises the usual ways to clip or shrink a box away.
func leavesNothing(value []byte) bool {
	for _, prefix := range []string{"rect(0,0,0,0", "rect(0, 0, 0, 0", "rect(0 0 0 0", "rect(1px", "inset(100%", "inset(50%", "scale(0)", "circle(0)"} {
		if bytes.HasPrefix(value, []byte(prefix)) {
			return true
		}
	}
	return false
}

func atMost(value []byte, limit float64) bool {
	px, ok := pixels(value)
	// A share of an unknown width is known only if it is zero.
	return ok && px <= limit && (px == 0 || value[len(value)-1] != '%')
}

// pixels reads a number or a length, taking the font to be 16 pixels.
func pixels(value []byte) (float64, bool) {
	n := 0
	for n < len(value) && ('0' <= value[n] && value[n] <= '9' || value[n] == '.' || value[n] == '-') {
		n++
	}
	if n == 0 {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(value[:n]), 64)
	switch string(value[n:]) {
	case "", "px":
	case "pt":
		number *= 4.0 / 3
	case "%":
		number *= 0.16
	default:
		number *= 16
	}
	return number, err == nil
}
