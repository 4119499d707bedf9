package session

import (
	"database/sql"
	"fmt"

	"mrq/internal/data/govalue"
	"mrq/internal/runner"
)

// Bind returns a copy of the statement with values for its placeholders: in order for ?, by number for $1, and by
// [database/sql.Named] for $name. Every placeholder needs a value, and every value a placeholder.
//
// A value is a constant of the type that its Go type gives, and is never read as SQL:
//
//	nil, a nil pointer   NULL
//	bool                 BOOLEAN
//	any integer          BIGINT; or DECIMAL, for a uint64 that is too large
//	float64, float32     DOUBLE, FLOAT
//	Decimal              DECIMAL, as for any type with the same Decompose method
//	string               TEXT
//	[]byte               BLOB
//	json.RawMessage      JSON
//	time.Time            TIMESTAMP, in UTC and cut to microseconds
//	time.Duration        INTERVAL, cut to microseconds
//	any other slice      an array, which is empty if the slice is nil
//
// A pointer stands for what it points at, and a [database/sql/driver.Valuer] for what it gives.
func (st *Statement) Bind(values ...any) (*Statement, error) {
	arguments, err := argumentsOf(values)
	if err != nil {
		return nil, err
	}
	bound, err := st.parsed.Bind(arguments)
	if err != nil {
		return nil, err
	}
	return &Statement{bound}, nil
}

func argumentsOf(values []any) (_ []runner.Argument, err error) {
	arguments := make([]runner.Argument, len(values))
	for i, value := range values {
		if named, ok := value.(sql.NamedArg); ok {
			arguments[i].Name = named.Name
			value = named.Value
		}
		if arguments[i].Value, err = govalue.From(value); err != nil {
			return nil, fmt.Errorf("value %d: %w", i+1, err)
		}
	}
	return arguments, nil
}
