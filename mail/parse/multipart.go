package parse

import "bytes"

// splitter cuts a multipart's content at its boundary lines (RFC 2046 §5.1.1).
// Unlike a streaming reader it copies nothing, so passing over an attachment
// costs one search for a hyphen, which base64 does not contain.
type splitter struct {
	delimiter []byte
	rest      []byte
	// closed reports that the last boundary line seen was a closing one.
	closed bool
}

// splitter returns p's splitter, placed after the first boundary line.
func (w *walker) splitter(p part) (*splitter, bool) {
	boundary := bytes.TrimSpace([]byte(p.params.get("boundary")))
	if s, ok := newSplitter(p.content, boundary); ok {
		return s, true
	}
	// A multipart may not be encoded (RFC 2045 §6.4), but some are.
	content, _ := decodeTransfer(p.encoding, p.content)
	if s, ok := newSplitter(content, boundary); ok {
		return s, true
	}
	s, ok := newSplitter(content, apparentBoundary(content))
	if ok {
		w.warn("A multipart does not declare the boundary that it uses.")
	}
	return s, ok
}

func newSplitter(content, boundary []byte) (*splitter, bool) {
	if len(boundary) == 0 {
		return nil, false
	}
	s := &splitter{delimiter: append([]byte("--"), boundary...), rest: content}
	preamble, found := s.next()
	if found && s.closed && len(bytes.TrimSpace(s.rest)) == 0 {
		// Only the closing line is there, so what precedes it is the one part.
		s.rest, s.closed = content, false
		return s, len(preamble) > 0
	}
	return s, found
}

// apparentBoundary returns the boundary of the first line that looks like one
// and is followed by a header field.
func apparentBoundary(content []byte) []byte {
	var previous []byte
	for line := range bytes.Lines(content) {
		if boundary, ok := bytes.CutPrefix(previous, []byte("--")); ok && isPartField(fieldName(line)) {
			return bytes.TrimSpace(boundary)
		}
		previous = line
	}
	return nil
}

// parts yields each part. It goes on past a closing line, because a nested
// multipart that reuses its parent's boundary closes both too early.
func (s *splitter) parts(yield func([]byte) bool) {
	for found := true; found; {
		epilogue := s.closed
		var raw []byte
		if raw, found = s.next(); !epilogue && !yield(raw) {
			return
		}
	}
}

// next returns what precedes the next boundary line, or all that is left.
func (s *splitter) next() (before []byte, found bool) {
	for from := 0; ; {
		i := bytes.Index(s.rest[from:], s.delimiter)
		if i < 0 {
			before, s.rest = s.rest, nil
			return before, false
		}
		before = s.rest[:from+i]
		tail, after, _ := bytes.Cut(s.rest[from+i+len(s.delimiter):], []byte("\n"))
		tail = bytes.TrimRight(tail, " \t\r")
		startsLine := len(before) == 0 || before[len(before)-1] == '\n'
		if startsLine && (len(tail) == 0 || string(tail) == "--") {
			s.rest, s.closed = after, len(tail) > 0
			return bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r")), true
		}
		from = len(s.rest) - len(after)
	}
}
