package vector

// moveShortTexts copies the texts of the first spans to to[at:], and repoints those. It returns how many it has done,
// and where the next belongs. It stops at a text that is over shortText, or too near the end of from.
// to must have shortText to spare.
//
//go:noescape
func moveShortTexts(spans []Span, from, to []byte, at int) (done, next int)

// findEnds is MayContain, for a part whose last byte is gap after its first.
//
//go:noescape
func findEnds(answers []int64, spans []Span, bytes []byte, gap int, first, last byte)
