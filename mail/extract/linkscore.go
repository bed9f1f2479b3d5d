package extract

// wordPoints is the evidence of the link's text and introduction.
func (r *reading) wordPoints(l *lead) float64 {
	points := r.purposePoints(l.label)
	switch {
	case points > 0 && l.nearest.has(saysPurpose):
		points += 0.5
	case points > 0:
	case l.nearest.has(saysPurpose):
		points = r.purposePoints(l.nearest)
	case l.nearest.has(saysAside|saysTrade|saysPromo) && !l.nearest.has(saysFallback):
		points = -2
	case l.wider.has(saysPurpose):
		points = min(r.purposePoints(l.wider), 2.5)
	}
	if l.Button {
		points += 0.5
	}
	return points
}

// purposePoints values what a link is said to do. Any page may ask one to sign
// in, register or join; only a mail of this kind asks one to verify.
func (r *reading) purposePoints(said sense) float64 {
	switch {
	case said.has(saysProof) && !said.has(saysTrade):
		return 4
	case said.has(saysReset | saysPassword):
		return 3.5
	case said.has(saysInvite) && (r.subject.sense.has(saysInvite) || r.invitations > 1):
		return 3.5
	case said.has(saysLogin):
		return 2.5
	case said.has(saysPurpose):
		return 2
	}
	return 0
}

// mailPoints is the evidence of the mail as a whole.
func (r *reading) mailPoints(l *lead) (points float64) {
	var (
		subject  = r.subject.sense
		worded   = l.label | l.nearest
		said     = worded | l.wider | l.target.sense
		secret   = l.target.key == keyNamed
		few      = len(r.body.links) <= fewLinks
		obscure  = l.sole && l.target.key == keyOpaque && !l.target.sense.has(saysAside)
		urged    = obscure && l.nearest.has(saysLink)
		fleeting = r.sense.has(saysOneTime)
		alarmed  = r.sense.has(saysDeny) && !r.sense.has(saysIgnore)
		reports  = l.nearest.has(saysNotice) && !l.nearest.has(saysLink)
		// "Your address is verified" above a button that says "Log in" asks for no verifying.
		onlyLogin = l.label&saysPurpose == saysLogin && !l.nearest.has(saysLink) && !said.has(saysInvite)
		verifies  = (l.label.has(saysProof) || l.nearest.has(saysProof) && !reports) && !onlyLogin
		// "Your password was reset. Choose another here:"
		followsUp = l.sole && secret && l.nearest.has(saysLink) && (worded | l.wider).has(saysPassword) && !r.sense.has(saysDeny)
		heralded  = l.label.has(saysProof) && subject.has(saysProof) || subject.has(saysLogin) && subject.has(saysLink)
		everyday  = !secret && !heralded && (onlyLogin || !said.has(saysPurpose&^(saysLogin|saysSignup)))
	)
	for _, rule := range []struct {
		points float64
		holds  bool
	}{
		{+1, subject.has(saysPurpose)},
		{+1, fleeting},
		{+1, r.perishable && (l.Button || (worded | l.wider).has(saysPurpose|saysLink))},
		// The mail has one thing to offer.
		{+1, l.sole && r.purposePoints(worded) > 3 ||
			few && l.target.key == keyNone && l.label.has(saysProof) && r.purposePoints(l.label) > 3},
		{+1.5, l.sole && secret && (r.sense | l.target.sense).has(saysPurpose)},
		{+1.5, urged && (subject.has(saysLogin) && l.nearest.has(saysLogin) || subject.has(saysConsent) && (l.nearest|l.wider).has(saysConsent))},
		// It does something to an address that a stranger might have asked for.
		{+3, urged && l.target.postal && !said.has(saysPurpose) && r.modest && r.sense.has(saysIgnore) && !r.sense.has(saysCode|saysOTP)},
		// There are no words to go by.
		{+3, r.modest && !r.listed && (few && secret || obscure && subject.has(saysPurpose) && (!onlyLogin || subject.has(saysAuth)))},
		// It reports what is done already.
		{-6, subject.has(saysNotice) && !fleeting && !verifies && !followsUp},
		// It confirms an order or sells something.
		{-4, worded.has(saysTrade) && !said.has(saysAuth|saysPassword)},
		{-3, secret && r.trading && !said.has(saysAuth|saysInvite|saysPassword)},
		{-2.5, !secret && (subject.has(saysTrade|saysPromo) || worded.has(saysPromo) && !heralded)},
		// It may be the ordinary sign-in page behind a click counter.
		{-1, everyday && !fleeting},
		{-1.5, everyday && !r.perishable && !r.sense.has(saysIgnore) && !subject.has(saysLogin)},
		// It is one link of a newsletter or an alert.
		{-1.5, !secret && !r.perishable && !subject.has(saysPurpose) && !said.has(saysProof) && (!few || alarmed)},
	} {
		if rule.holds {
			points += rule.points
		}
	}
	return points
}

// kindOf lets the link's text, its URL, its introduction and the subject vote.
func (r *reading) kindOf(l *lead) string {
	if r.subject.sense.has(saysInvite) && !r.subject.sense.has(saysProof|saysReset) {
		return KindInvite // however it is accepted: by signing in, or by choosing a password
	}
	kind, most := KindVerify, 0
	for _, k := range []struct {
		name           string
		sense, weakest sense
	}{
		{KindInvite, saysInvite, 0},
		{KindReset, saysReset, saysPassword},
		{KindVerify, saysVerify, saysConfirm | saysSignup},
		{KindLogin, saysLogin, 0},
	} {
		votes := 0
		for i, said := range []sense{l.nearest | l.wider, l.target.sense, r.subject.sense, l.label} {
			if said.has(k.sense) {
				votes += 2 * (i + 2)
			} else if said.has(k.weakest) {
				votes += i + 2
			}
		}
		if votes > most {
			kind, most = k.name, votes
		}
	}
	return kind
}
