package hadoop

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// digest is the client's side of SASL's DIGEST-MD5, from RFC 2831, by which Hadoop proves that it holds a token.
type digest struct {
	user, password, uri string
	realm, nonce        string
	clientNonce         string
	protection          string // the quality of protection, by its name in SASL
}

// protections has SASL's name for each value of hadoop.rpc.protection, the strongest first.
var protections = []struct{ setting, name string }{
	{"privacy", "auth-conf"}, {"integrity", "auth-int"}, {"authentication", "auth"},
}

var directive = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|([^,]*))`)

// accept takes the server's challenge, and the strongest protection that both sides allow. With no settings, any is.
func (d *digest) accept(challenge string, settings []string) error {
	offered := map[string]string{}
	for _, match := range directive.FindAllStringSubmatch(challenge, -1) {
		offered[match[1]] = match[2] + match[3]
	}
	offers := func(key, value string) bool { return slices.Contains(strings.Split(offered[key], ","), value) }
	offered["qop"] = cmp.Or(offered["qop"], "auth")
	d.realm, d.nonce, d.clientNonce = offered["realm"], offered["nonce"], rand.Text()
	for _, p := range protections {
		isAllowed := len(settings) == 0 || slices.Contains(settings, p.setting)
		if isAllowed && offers("qop", p.name) && (p.name != "auth-conf" || offers("cipher", "rc4")) {
			d.protection = p.name
			return nil
		}
	}
	return fmt.Errorf("it offers %s, which hadoop.rpc.protection or a lack of RC4 rules out", offered["qop"])
}

func hash(parts ...string) string {
	sum := md5.Sum([]byte(strings.Join(parts, ":")))
	return string(sum[:])
}

func (d *digest) sessionKey() string {
	return hash(hash(d.user, d.realm, d.password), d.nonce, d.clientNonce)
}

// proof is the client's if the method is AUTHENTICATE, and the server's if it is "".
func (d *digest) proof(method string) string {
	request := []string{method, d.uri}
	if d.protection != "auth" {
		request = append(request, strings.Repeat("0", 32))
	}
	hex := func(s string) string { return fmt.Sprintf("%x", s) }
	return hex(hash(hex(d.sessionKey()), d.nonce, "00000001", d.clientNonce, d.protection, hex(hash(request...))))
}

func (d *digest) response() string {
	response := fmt.Sprintf(`username=%q,realm=%q,nonce=%q,cnonce=%q,nc=00000001,digest-uri=%q,qop=%s,response=%s`,
		d.user, d.realm, d.nonce, d.clientNonce, d.uri, d.protection, d.proof("AUTHENTICATE"))
	if d.protection == "auth-conf" {
		response += ",cipher=rc4"
	}
	return response
}

func (d *digest) verify(outcome []byte) error {
	if !hmac.Equal(outcome, []byte("rspauth="+d.proof(""))) {
		return errors.New("it can't prove that it issued the token")
	}
	return nil
}

// seal protects the messages that go one way. It is nil where none are.
type seal struct {
	signingKey []byte
	cipher     *rc4.Cipher // nil if they are only signed
	sequence   uint32
}

// seal returns that of client-to-server or of server-to-client.
func (d *digest) seal(direction string) *seal {
	if d.protection == "auth" {
		return nil
	}
	key := d.sessionKey()
	s := &seal{signingKey: []byte(hash(key + "Digest session key to " + direction + " signing key magic constant"))}
	if d.protection == "auth-conf" {
		s.cipher, _ = rc4.NewCipher([]byte(hash(key + "Digest H(A1) to " + direction + " sealing key magic constant")))
	}
	return s
}

const signatureBytes, trailerBytes = 10, 6

// sign returns what follows the next message: its signature, and then a trailer that is never encrypted.
func (s *seal) sign(message []byte) []byte {
	trailer := binary.BigEndian.AppendUint32([]byte{0, 1}, s.sequence)
	s.sequence++
	mac := hmac.New(md5.New, s.signingKey)
	mac.Write(trailer[2:])
	mac.Write(message)
	return append(mac.Sum(nil)[:signatureBytes], trailer...)
}

func (s *seal) crypt(wrapped []byte) {
	if secret := wrapped[:len(wrapped)-trailerBytes]; s.cipher != nil {
		s.cipher.XORKeyStream(secret, secret)
	}
}

func (s *seal) wrap(message []byte) []byte {
	wrapped := slices.Concat(message, s.sign(message))
	s.crypt(wrapped)
	return wrapped
}

func (s *seal) unwrap(wrapped []byte) ([]byte, error) {
	if length := len(wrapped) - signatureBytes - trailerBytes; length >= 0 {
		s.crypt(wrapped)
		if hmac.Equal(wrapped[length:], s.sign(wrapped[:length])) {
			return wrapped[:length], nil
		}
	}
	return nil, errors.New("a reply has the wrong signature")
}
