package ast

import "strconv"

// Placeholder is a ?, $1 or $name, which stands for a value that is given apart from the text.
type Placeholder struct {
	Pos
	Number    int    // from 1, or 0 if it has a Name
	Name      string // in lower case
	Anonymous bool   // it is written ?, and numbered by its place in the statement
}

// Label spells a placeholder so that two with the same label have the same value: the second ? is $2.
func (p Placeholder) Label() string {
	if p.Name != "" {
		return "$" + p.Name
	}
	return "$" + strconv.Itoa(p.Number)
}
