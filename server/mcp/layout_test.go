package mcp

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A body is any JSON that a stranger likes, so the cutting must hold for every shape.
func anyJSON(r *rand.Rand, size, depth int) string {
	switch kind := r.IntN(8); {
	case size < 10:
		return []string{"null", "true", "1.50", `""`, "[]", "{}"}[r.IntN(6)]
	case kind == 0:
		return "1" + strings.Repeat("0", size)
	case kind == 1 || depth == 0:
		char := []string{"a", "é", "😀", "<", `\"`, `\u0001`, "\u2028", `\ud800`, `\/`}[r.IntN(9)]
		return `"` + strings.Repeat(char, size/len(char)) + `"`
	case kind == 2 && size > 1000:
		return strings.Repeat(`{"a":[`, 40) + anyJSON(r, size, 0) + strings.Repeat(`]}`, 40)
	case kind == 3:
		return `{"` + strings.Repeat("k", size/2) + `":` + anyJSON(r, size/2, depth-1) + "}"
	default:
		values := make([]string, min(size/10, []int{1, 2, 5, 20, 500}[r.IntN(5)]))
		for i := range values {
			if values[i] = anyJSON(r, size/len(values), depth-1); kind%2 == 0 {
				values[i] = fmt.Sprintf(`"key%d":%s`, i, values[i])
			}
		}
		brackets := []string{"{}", "[]"}[kind%2]
		return brackets[:1] + strings.Join(values, ",") + brackets[1:]
	}
}

func TestAnyBodyIsCutIntoPiecesThatFitAndMoveOn(t *testing.T) {
	type envelope struct {
		ID   string          `json:"id"`
		Body json.RawMessage `json:"body"`
	}
	type result struct {
		Messages []envelope `json:"messages"`
		cutMark
	}
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		var whole result
		for i := range 3 {
			whole.Messages = append(whole.Messages, envelope{fmt.Sprint(i), json.RawMessage(anyJSON(r, r.IntN(64<<10), 4))})
		}
		seen := ""
		for at, n := (piece{}), 0; ; n++ {
			data, err := at.cut(whole)
			var got result
			if err != nil || json.Unmarshal(data, &got) != nil || width(data) > maxResult || len(got.Messages) == 0 || n > 100 {
				t.Fatalf("seed %d, piece %d at %d: %v, width %d\n%.200s", seed, n, at.Offset, err, width(data), data)
			}
			for _, m := range got.Messages {
				if !strings.HasSuffix(seen, m.ID) {
					seen += m.ID
				}
			}
			if at.Offset = got.NextOffset; !got.Truncated {
				break
			}
		}
		if seen != "012" {
			t.Errorf("seed %d: the messages came as %q", seed, seen)
		}
	}
}

func TestABodyWithTooManyMembersComesAsItsJSON(t *testing.T) {
	members := map[string]int{}
	for i := range 4000 {
		members[fmt.Sprint("key", i)] = i
	}
	var text string
	for at := (piece{}); ; {
		data, err := at.cut(struct{ Body any }{members})
		var got struct {
			Body string
			cutMark
		}
		if err != nil || json.Unmarshal(data, &got) != nil {
			t.Fatalf("%v: %.200s", err, data)
		}
		if text, at.Offset = text+got.Body, got.NextOffset; !got.Truncated {
			break
		}
	}
	if want, _ := json.Marshal(members); text != string(want) {
		t.Errorf("the pieces have %d bytes, want %d", len(text), len(want))
	}
}
