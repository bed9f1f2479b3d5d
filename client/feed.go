package client

import (
	"context"
	"time"
)

// A Poll asks for part of a feed. Its zero value asks for the first 100 unacknowledged messages, at once.
type Poll struct {
	After int64 // a cursor; for paging only, since an unacknowledged message may lie before it
	Limit int
	Wait  time.Duration // how long to hold while there is nothing; it may be of any length
}

// A FeedPage is part of a feed, oldest first.
type FeedPage struct {
	Messages   []Message `json:"messages"`
	NextCursor int64     `json:"next_cursor"`
	HasMore    bool      `json:"has_more"`
}

// Feed returns the messages that the calling bot or account has not
// acknowledged. If none comes within the wait, the page is empty.
func (c *Client) Feed(ctx context.Context, p Poll) (page FeedPage, err error) {
	err = hold(ctx, p.Wait, func(seconds string) (_ bool, err error) {
		page, err = c.get[FeedPage](ctx, "/v1/inbox", query{}.number("after", p.After).number("limit", int64(p.Limit)).text("wait", seconds))
		return err == nil && len(page.Messages) > 0, err
	})
	return page, err
}

// Ack takes handled messages out of the feed, and counts those that were still in it.
func (c *Client) Ack(ctx context.Context, ids ...string) (int, error) {
	out, err := c.post[struct{ Acked int }](ctx, "/v1/inbox/ack", map[string][]string{"message_ids": append([]string{}, ids...)})
	return out.Acked, err
}
