package extract

import "example.com/cubby/mail/parse"

// Safety is a hint of whether a mail tries to steer the AI that reads it.
type Safety struct {
	InjectionRisk string   `json:"injection_risk"`
	Reasons       []string `json:"reasons"`
}

// Risk judges a mail.
func Risk(m *parse.Message) Safety {
	if page := m.Page(); page != nil && len(page.Hidden) > 500 {
		return Safety{"medium", []string{"The HTML hides more text than a preview line."}}
	}
	return Safety{"low", []string{}}
}
