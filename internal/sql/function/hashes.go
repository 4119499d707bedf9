package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math"
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func hashes() []*Scalar {
	digest := func(name, help, result string, fresh func() hash.Hash, aliases ...string) *Scalar {
		return &Scalar{Name: name, Aliases: aliases, Usage: name + "(s)",
			Help: "The " + help + " digest, in hexadecimal.", Example: "left(" + name + "('abc'), 8)", Result: result,
			TakesBytes: true, overloads: []overload{{textOrBlob(types.Text), safe(stateful(func() Kernel {
				return digesting(fresh())
			}))}}}
	}
	anything := func(args []Arg) ([]types.Type, types.Type, bool) { return typesOf(args), types.BigInt, len(args) > 0 }
	return []*Scalar{
		digest("md5", "MD5", "90015098", md5.New),
		digest("sha1", "SHA-1", "a9993e36", sha1.New, "sha"),
		digest("sha224", "SHA-224", "23097d22", sha256.New224),
		digest("sha256", "SHA-256", "ba7816bf", sha256.New),
		digest("sha384", "SHA-384", "cb00753f", sha512.New384),
		digest("sha512", "SHA-512", "ddaf35a1", sha512.New),
		{Name: "sha2", Usage: "sha2(s, bits)", Help: "One of the four above; NULL for another length.",
			Example: "left(sha2('abc', 256), 8)", Result: "ba7816bf", TakesBytes: true,
			Expansions: ByArity{2: "CASE WHEN b IN (0, 256) THEN sha256(a) WHEN b = 224 THEN sha224(a) WHEN b = 384 " +
				"THEN sha384(a) WHEN b = 512 THEN sha512(a) END"}},
		{Name: "crc32", Usage: "crc32(s)", Help: "The checksum of zip and gzip.",
			Example: "crc32('abc')", Result: "891568578",
			TakesBytes: true, overloads: []overload{{textOrBlob(types.BigInt), intOf(func(args columns, i int) int64 {
				return int64(crc32.ChecksumIEEE(args[0].Text(i)))
			})}}},
		{Name: "hash", Usage: "hash(x, ...)",
			Help: "A well-mixed BIGINT that is never negative, for samples and buckets. " +
				"Other systems, and other versions, give other values.",
			Example: "hash('a', NULL) >= 0", Result: "true", HiveInt: true, seesNulls: true,
			overloads: []overload{{anything, safe(stateful(mixHashes))}}},
		{Name: "java_hash", Usage: "java_hash(x, ...)",
			Help:    "The hash that Hive gives for values of the types that its tables hold.",
			Example: "java_hash('abc', 1)", Result: "2986975", seesNulls: true,
			overloads: []overload{{
				func(args []Arg) ([]types.Type, types.Type, bool) {
					params, result, ok := anything(args)
					return params, result, ok && !slices.ContainsFunc(params, func(t types.Type) bool {
						return t.IsUnknownToHive()
					})
				},
				intOf(func(args columns, i int) int64 {
					var sum int32
					for _, arg := range args {
						sum = 31*sum + javaHash(arg, i)
					}
					return int64(sum)
				}),
			}}},
		murmurHash(),
		{Name: "uuid", Aliases: []string{"gen_random_uuid", "uuidv4"}, Usage: "uuid()",
			Help: "A version 4 UUID, made of random(), and so no secret.", Example: "length(uuid())", Result: "36",
			Expansions: ByArity{0: `regexp_replace(md5(concat(random(), random(), random())), '(.{8})(.{4}).(.{3}).(.{3})', '\1-\2-4\3-8\4-')`}},
	}
}

func digesting(h hash.Hash) Kernel {
	var sum []byte
	return appending(func(dst []byte, args columns, i int) ([]byte, error) {
		h.Reset()
		_, err := h.Write(args[0].Text(i))
		sum = h.Sum(sum[:0])
		return hex.AppendEncode(dst, sum), err
	})
}

// mixHashes has a seed of its own, so that a sample by hash is spread over the reducers.
func mixHashes() Kernel {
	const seed = 0x5A17
	var sums []uint64
	return func(args columns, out column) error {
		sums = hashing.Rows(sums, &vector.Batch{Cols: args, Rows: out.Len()})
		for i, sum := range sums {
			mixed := hashing.Remix(sum, seed)
			out.Ints[i] = int64((mixed ^ mixed>>32) & math.MaxInt64)
		}
		return nil
	}
}

func javaHash(v column, i int) (sum int32) {
	folded := func(n uint64) int32 { return int32(n ^ n>>32) }
	switch {
	case v.IsNull(i):
	case v.Type.Layout() == types.Bytes:
		sum = int32(truth(v.Type == types.Blob))
		for _, c := range v.Text(i) {
			sum = 31*sum + int32(int8(c))
		}
	case v.Type == types.Float:
		return int32(math.Float32bits(float32(v.Floats[i])))
	case v.Type == types.Double:
		return folded(math.Float64bits(v.Floats[i]))
	case v.Type == types.Timestamp:
		const nanosBits = 30
		seconds := floorDivide(v.Ints[i], 1e6)
		return folded(uint64(seconds<<nanosBits | (v.Ints[i]-seconds*1e6)*1000))
	case v.Type.Kind == types.KindDecimal:
		return decimalHash(v.Unscaled(i), int32(v.Type.Scale))
	case v.Type.Kind == types.KindMap:
		for e := v.Spans[i].Start(); e < v.Spans[i].End(); e++ {
			sum += javaHash(v.Keys(), e) ^ javaHash(v.Values(), e)
		}
	case v.Type.IsNested():
		for e := v.Spans[i].Start(); e < v.Spans[i].End(); e++ {
			for _, child := range v.Children {
				sum = 31*sum + javaHash(child, e)
			}
		}
	case v.Ints[i] == int64(int32(v.Ints[i])):
		return int32(v.Ints[i])
	default:
		return folded(uint64(v.Ints[i]))
	}
	return sum
}

// decimalHash is that of Java's BigDecimal, once the zeros that end its fraction are gone.
func decimalHash(n int128.Int, scale int32) int32 {
	sign := int32(1)
	if n.Hi < 0 {
		n, sign = n.Neg(), -1
	}
	for ; scale > 0; scale-- {
		tenth, digit := n.QuoRem(int128.From(10))
		if digit.Lo != 0 {
			break
		}
		n = tenth
	}
	var sum int32
	for _, word := range [...]int32{int32(n.Hi >> 32), int32(n.Hi), int32(n.Lo >> 32), int32(n.Lo)} {
		sum = 31*sum + word
	}
	return 31*sign*sum + scale
}
