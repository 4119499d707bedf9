package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrq/internal/data/types"
)

func encodings() []*Scalar {
	text, integer := types.Text, types.BigInt
	const anyBytes = "Where it is cast to a BLOB, or given to a function of bytes, it gives any bytes."
	inBase := func(base int) builder {
		return safe(textOf(func(dst []byte, args columns, i int) ([]byte, error) {
			return capitals(strconv.AppendUint(dst, uint64(args[0].Ints[i]), base), len(dst)), nil
		}))
	}
	return []*Scalar{
		{Name: "hex", Aliases: []string{"to_hex"}, Usage: "hex(x)", TakesBytes: true,
			Help: "A number's 64 bits, or the bytes of text or a BLOB, in hexadecimal.", Example: "hex(255)",
			Result: "FF",
			overloads: []overload{
				{textOrBlob(text), sized(func(args columns, i int) int64 { return 2 * spanLength(args, i) },
					transform(func(dst, s []byte) []byte { return capitals(hex.AppendEncode(dst, s), len(dst)) }))},
				{takes(text, integer), inBase(16)},
			}},
		{Name: "unhex", Aliases: []string{"from_hex"}, Usage: "unhex(s)",
			Help:    "The text with those bytes; NULL if they are no UTF-8, or s is not hexadecimal. " + anyBytes,
			Example: "unhex('6869')", Result: "hi", AsBytes: "unhex_bytes", overloads: decoding(text, decodeHex)},
		{Name: "bin", Aliases: []string{"to_binary"}, Usage: "bin(n)", Help: "A number's bits.",
			Example: "bin(5)", Result: "101", overloads: []overload{{takes(text, integer), inBase(2)}}},
		{Name: "to_base", Usage: "to_base(n, base [, digits])",
			Help:    "A number that is not negative, in a base from 2 to 36, with at least some digits.",
			Example: "to_base(255, 16, 4)", Result: "00FF",
			overloads: []overload{{optional(2, types.Text, types.BigInt, types.BigInt, types.BigInt), textOf(appendInBase)}}},
		{Name: "conv", Usage: "conv(s, from, to)",
			Help:    "A numeral in another base, as 64 bits with no sign unless to is negative; NULL if it is none.",
			Example: "conv('ff', 16, 2)", Result: "11111111",
			overloads: []overload{{takes(text, text, integer, integer), always(eachRow(convertBase))}}},
		{Name: "hive_conv", Usage: "hive_conv(s, from, to)",
			Help: "What conv means in Hive's dialect: " +
				"it reads as many digits as there are, and at most the largest number of 64 bits.",
			Example: "hive_conv('12x', 10, 16)", Result: "C",
			overloads: []overload{{takes(text, text, integer, integer), safe(always(eachRow(convertLeadingDigits)))}}},
		{Name: "base64", Aliases: []string{"to_base64"}, Usage: "base64(s)",
			Help:    "The bytes of text or a BLOB in Base64.",
			Example: "base64('hi')", Result: "aGk=", TakesBytes: true,
			overloads: []overload{{textOrBlob(text), transform(base64.StdEncoding.AppendEncode)}}},
		{Name: "unbase64", Aliases: []string{"from_base64"}, Usage: "unbase64(s)",
			Help:    "The text with those bytes; NULL if they are no UTF-8, or s is not Base64. " + anyBytes,
			Example: "unbase64('aGk=')", Result: "hi", AsBytes: "unbase64_bytes",
			overloads: decoding(text, decodeBase64)},
	}
}

// capitals changes the ASCII text from start on, in place.
func capitals(dst []byte, start int) []byte {
	return appendInCase(dst[:start], dst[start:], 'a', unicode.ToUpper)
}

func decoding(result types.Type, decode func(dst, s []byte) ([]byte, error)) []overload {
	return []overload{{takes(result, types.Text), safe(always(eachRow(func(args columns, i int, out column) error {
		grown, err := decode(out.Bytes, args[0].Text(i))
		if err != nil || result == types.Text && !utf8.Valid(grown[len(out.Bytes):]) {
			out.SetNull(i)
			return nil
		}
		return setText(out, i, grown)
	})))}}
}

// decodeHex reads an odd number of digits as if a zero came first.
func decodeHex(dst, s []byte) ([]byte, error) {
	if len(s)%2 == 1 {
		first, err := hex.AppendDecode(dst, []byte{'0', s[0]})
		if err != nil {
			return nil, err
		}
		dst, s = first, s[1:]
	}
	return hex.AppendDecode(dst, s)
}

// decodeBase64 reads the alphabet for URLs too, and passes over spaces.
func decodeBase64(dst, s []byte) ([]byte, error) {
	if bytes.ContainsAny(s, "-_ \t") {
		s = []byte(toStandardBase64.Replace(string(s)))
	}
	return base64.RawStdEncoding.AppendDecode(dst, bytes.TrimRight(s, "=\r\n"))
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", " ", "", "\t", "")

func convertLeadingDigits(args columns, i int, out column) error {
	from, to := args[1].Ints[i], clampCount(args[2].Ints[i])
	signed, base := to < 0, max(to, -to)
	text := bytes.TrimSpace(args[0].Text(i))
	if len(text) == 0 || min(from, base) < 2 || max(from, base) > 36 {
		out.SetNull(i)
		return nil
	}
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	rest := bytes.TrimLeftFunc(digits, func(r rune) bool {
		return r < utf8.RuneSelf &&
			strings.ContainsRune("0123456789abcdefghijklmnopqrstuvwxyz"[:from], unicode.ToLower(r))
	})
	// For no digits ParseUint gives 0, and for too many its largest number, as Hive does.
	n, _ := strconv.ParseUint(string(digits[:len(digits)-len(rest)]), int(from), 64)
	dst := out.Bytes
	switch hasTopBit := int64(n) < 0; {
	case signed && hasTopBit:
		dst = append(dst, '-')
		n = -n
	case signed && negative:
		dst = append(dst, '-')
	case negative && hasTopBit:
		n = math.MaxUint64
	case negative:
		n = -n
	}
	return setText(out, i, capitals(strconv.AppendUint(dst, n, int(base)), len(dst)))
}

func convertBase(args columns, i int, out column) error {
	from, to := clampCount(args[1].Ints[i]), clampCount(args[2].Ints[i])
	signed := to < 0
	from, to = max(from, -from), max(to, -to)
	if min(from, to) < 2 || max(from, to) > 36 {
		return fmt.Errorf("conv needs bases from 2 to 36, not %d and %d", args[1].Ints[i], args[2].Ints[i])
	}
	digits, negative := bytes.CutPrefix(bytes.TrimSpace(args[0].Text(i)), []byte("-"))
	n, err := strconv.ParseUint(string(digits), int(from), 64)
	if negative {
		n = -n
	}
	switch {
	case err != nil:
		out.SetNull(i)
		return nil
	case signed:
		return setText(out, i, capitals(strconv.AppendInt(out.Bytes, int64(n), int(to)), len(out.Bytes)))
	}
	return setText(out, i, capitals(strconv.AppendUint(out.Bytes, n, int(to)), len(out.Bytes)))
}

func appendInBase(dst []byte, args columns, i int) ([]byte, error) {
	n, base, least := args[0].Ints[i], args[1].Ints[i], intOr(args, 2, i, 0)
	if n < 0 || base < 2 || base > 36 || least < 0 || least > 64 {
		return nil, errors.New("to_base takes a number that is not negative, a base from 2 to 36, and up to 64 digits")
	}
	digits := strings.ToUpper(strconv.FormatInt(n, int(base)))
	return append(append(dst, strings.Repeat("0", max(int(least)-len(digits), 0))...), digits...), nil
}
