package parse

import (
	"bytes"
	"strconv"
)

// color is 0xRRGGBB, or one of the two values below zero.
type color int32

const (
	// unknownColor is an image, a gradient or a name that we do not read.
	// Text is never taken to vanish against it.
	unknownColor color = -1
	noColor      color = -2
	black        color = 0
	white        color = 0xffffff
)

// parseColor reads a lower-case CSS colour.
func parseColor(value []byte) color {
	switch string(value) {
	case "white":
		return white
	case "black":
		return black
	case "transparent":
		return noColor
	}
	if bytes.HasPrefix(value, []byte("rgb")) {
		return parseRGB(value)
	}
	digits := bytes.TrimPrefix(value, []byte("#"))
	if len(digits) != 3 && len(digits) != 6 {
		return unknownColor
	}
	n, err := strconv.ParseUint(string(digits), 16, 24)
	switch {
	case err != nil:
		return unknownColor
	case len(digits) == 3:
		return color(n&0xf00<<8|n&0xf0<<4|n&0xf) * 0x11
	}
	return color(n)
}

// parseRGB reads rgb() and rgba().
func parseRGB(value []byte) color {
	var c color
	channels := 0
	_, value, _ = bytes.Cut(value, []byte("("))
	for field := range bytes.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' || r == '/' || r == ')' }) {
		n, err := strconv.ParseFloat(string(field), 64)
		switch channels++; {
		case err != nil || !(0 <= n && n <= 255):
			return unknownColor
		case channels <= 3:
			c = c<<8 | color(n)
		case n <= 0.05:
			return noColor
		case n < 1:
			return unknownColor
		}
	}
	return c
}

// vanishesOn reports whether text in c cannot be told from that background.
func (c color) vanishesOn(background color) bool {
	if c < 0 || background < 0 {
		return c == noColor && background >= 0
	}
	const faintest = 8 // of 255, in any channel
	for shift := 0; shift < 24; shift += 8 {
		if d := c>>shift&0xff - background>>shift&0xff; d > faintest || d < -faintest {
			return false
		}
	}
	return true
}
