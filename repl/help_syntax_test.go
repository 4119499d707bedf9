package repl

import (
	"strings"
	"testing"

	"mrq/repl/session"
)

func TestTheSyntaxHelpIsFoundAndTrue(t *testing.T) {
	s := session.New()
	defer func() { _ = s.Close() }()
	for _, help := range syntax {
		for topic := range strings.FieldsSeq(help.topics) {
			if !strings.Contains(helpOn(topic), help.usage) {
				t.Errorf(".help %s does not show %s", topic, help.usage)
			}
		}
		var got string
		for row, err := range s.Query(t.Context(), "SELECT "+help.example) {
			if err == nil {
				err = row.Scan(&got)
			}
			if err != nil {
				t.Error(err)
			}
		}
		if got != help.result {
			t.Errorf("%s gives %s, and its help says %s", help.example, got, help.result)
		}
	}
}
