package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"

	"mrq/internal/types"
)

func encodings() []*Scalar {
	text, integer := types.Text, types.BigInt
	inBase := func(base int) builder {
		return safe(textOf(func(dst []byte, args columns, i int) ([]byte, error) {
			return capitals(strconv.AppendUint(dst, uint64(args[0].Ints[i]), base), len(dst)), nil
		}))
	}
	return []*Scalar{
		{Name: "hex", Aliases: []string{"to_hex"}, Usage: "hex(x)", Help: "A number's 64 bits, or the bytes of text, in hexadecimal.", Example: "hex(255)", Result: "FF",
			overloads: []overload{
				{takes(text, text), sized(func(args columns, i int) int64 { return 2 * spanLength(args, i) },
					transform(func(dst, s []byte) []byte { return capitals(hex.AppendEncode(dst, s), len(dst)) }))},
				{takes(text, integer), inBase(16)},
			}},
		{Name: "unhex", Aliases: []string{"from_hex"}, Usage: "unhex(s)", Help: "The text with those bytes; NULL if they are no UTF-8, or s is not hexadecimal.",
			Example: "unhex('6869')", Result: "hi", overloads: decoding(hex.AppendDecode)},
		{Name: "bin", Aliases: []string{"to_binary"}, Usage: "bin(n)", Help: "A number's bits.", Example: "bin(5)", Result: "101", overloads: []overload{{takes(text, integer), inBase(2)}}},
		{Name: "conv", Usage: "conv(s, from, to)", Help: "A numeral in another base, as 64 bits with no sign unless to is negative; NULL if it is none.",
			Example: "conv('ff', 16, 2)", Result: "11111111", overloads: []overload{{takes(text, text, integer, integer), always(eachRow(convertBase))}}},
		{Name: "base64", Aliases: []string{"to_base64"}, Usage: "base64(s)", Help: "The bytes of text in Base64.", Example: "base64('hi')", Result: "aGk=",
			overloads: []overload{{takes(text, text), transform(base64.StdEncoding.AppendEncode)}}},
		{Name: "unbase64", Aliases: []string{"from_base64"}, Usage: "unbase64(s)", Help: "The text with those bytes; NULL if they are no UTF-8, or s is not Base64.",
			Example: "unbase64('aGk=')", Result: "hi", overloads: decoding(func(dst, s []byte) ([]byte, error) {
				return base64.RawStdEncoding.AppendDecode(dst, bytes.TrimRight(s, "="))
			})},
	}
}

// capitals changes the ASCII text from start on, in place.
func capitals(dst []byte, start int) []byte {
	return appendInCase(dst[:start], dst[start:], 'a', unicode.ToUpper)
}

func decoding(decode func(dst, s []byte) ([]byte, error)) []overload {
	return []overload{{takes(types.Text, types.Text), safe(always(eachRow(func(args columns, i int, out column) error {
		grown, err := decode(out.Bytes, args[0].Text(i))
		if err != nil || !utf8.Valid(grown[len(out.Bytes):]) {
			out.SetNull(i)
			return nil
		}
		return setText(out, i, grown)
	})))}}
}

func convertBase(args columns, i int, out column) error {
	from, to := clampCount(args[1].Ints[i]), clampCount(args[2].Ints[i])
	signed := to < 0
	if from, to = max(from, -from), max(to, -to); min(from, to) < 2 || max(from, to) > 36 {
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
