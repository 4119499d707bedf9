package types

// Subtype is a type of DuckDB's whose values mrq holds in a wider one. A CAST to it refuses the others.
type Subtype struct {
	Held Type
	// Holds is a condition in SQL on a, a value of Held; and Value, if it is set, spells a as the subtype does.
	Holds, Value string
}

// Subtypes has them by their names in upper case.
var Subtypes = map[string]Subtype{
	"UTINYINT":  {Held: BigInt, Holds: "a BETWEEN 0 AND 255"},
	"USMALLINT": {Held: BigInt, Holds: "a BETWEEN 0 AND 65535"},
	"UINTEGER":  {Held: BigInt, Holds: "a BETWEEN 0 AND 4294967295"},
	"UBIGINT":   {Held: Decimal(20, 0), Holds: "a BETWEEN 0 AND 18446744073709551615"},
	"UHUGEINT":  {Held: Decimal(MaxPrecision, 0), Holds: "a >= 0"},
	"UUID": {Held: Text, Holds: `regexp_full_match(a, '(-*[[:xdigit:]]){32}|\{(-*[[:xdigit:]]){32}\}')`,
		Value: `regexp_replace(lower(translate(a, '{}-', '')), '(.{8})(.{4})(.{4})(.{4})', '\1-\2-\3-\4-')`},
}
