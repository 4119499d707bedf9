package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// config is the settings in Hadoop's XML files.
type config hadoopconf.HadoopConf

// shippedConfig is where Spark puts the driver's settings, in the working folder of a container on YARN.
const shippedConfig = "__spark_conf__/__hadoop_conf__"

// loadConfig runs at the first use of HDFS, so that no other run reads those files.
var loadConfig = sync.OnceValues(func() (config, error) {
	written, err := hadoopconf.Load(shippedConfig)
	if written == nil && err == nil {
		written, err = hadoopconf.LoadFromEnvironment()
	}
	if err != nil {
		return nil, fmt.Errorf("the Hadoop configuration is not valid: %v", err)
	}
	return expanded(written), nil
})

var variable = regexp.MustCompile(`\$\{[^${}]+}`)

// expanded trims each value, and fills in the other settings and ${env.NAME} variables that it refers to.
func expanded(written map[string]string) config {
	const deepest = 20 // which ends a cycle
	valueOf := func(reference string) string {
		name := reference[2 : len(reference)-1]
		if name, ok := strings.CutPrefix(name, "env."); ok {
			name, fallback, _ := strings.Cut(name, ":-")
			return cmp.Or(os.Getenv(name), fallback, reference)
		}
		return cmp.Or(strings.TrimSpace(written[name]), reference)
	}
	c := config{}
	for name, value := range written {
		for depth := 0; depth < deepest && len(value) < 1<<16 && strings.Contains(value, "${"); depth++ {
			value = variable.ReplaceAllStringFunc(value, valueOf)
		}
		c[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return c
}

func (c config) list(name string) []string {
	return strings.Fields(strings.ReplaceAll(c[name], ",", " "))
}

// DefaultHost returns the host that hdfs:/// stands for.
func DefaultHost() (string, error) {
	c, err := loadConfig()
	if err != nil {
		return "", err
	}
	defaultFS := cmp.Or(c["fs.defaultFS"], c["fs.default.name"])
	rest, isHDFS := strings.CutPrefix(defaultFS, "hdfs://")
	host, _, _ := strings.Cut(rest, "/")
	const remedy = "name the NameNode or name service, as in hdfs://host:8020/"
	switch {
	case defaultFS == "":
		return "", errors.New("no fs.defaultFS is set; set HADOOP_CONF_DIR, or " + remedy)
	case !isHDFS || host == "":
		scheme, _, _ := strings.Cut(defaultFS, ":")
		return "", fmt.Errorf("fs.defaultFS is a %s: location; %s", scheme, remedy)
	}
	return host, nil
}

// nameNodes returns the addresses that the host of a location stands for.
func (c config) nameNodes(host string) ([]string, error) {
	const addressOf = "dfs.namenode.rpc-address."
	addresses := []string{cmp.Or(c[addressOf+host], host)}
	if ids := c.list("dfs.ha.namenodes." + host); len(ids) > 0 {
		addresses = nil
		for _, id := range ids {
			addresses = append(addresses, c[addressOf+host+"."+id])
		}
	}
	if slices.Contains(addresses, "") {
		return nil, fmt.Errorf("a NameNode of the name service %s has no %s%[1]s.ID", host, addressOf)
	}
	for i, address := range addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			addresses[i] = address + ":8020"
		}
	}
	return addresses, nil
}

// number returns a setting that may end in k, m, g or t, for a power of 1024.
func (c config) number(name string, fallback int64) (int64, error) {
	text := strings.ToLower(c[name])
	if text == "" {
		return fallback, nil
	}
	power := strings.IndexByte("kmgt", text[len(text)-1]) + 1
	n, err := strconv.ParseUint(text[:len(text)-min(power, 1)], 10, 62-10*power)
	if err != nil || n == 0 {
		return 0, c.invalid(name)
	}
	return int64(n) << (10 * power), nil
}

// umask takes the bits to clear in octal, or those to keep in the form u=rwx,g=rx,o=.
func (c config) umask() (fs.FileMode, error) {
	const name = "fs.permissions.umask-mode"
	if octal, err := strconv.ParseUint(cmp.Or(c[name], "022"), 8, 9); err == nil {
		return fs.FileMode(octal), nil
	}
	classes := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777}
	rights := map[rune]fs.FileMode{'r': 0o444, 'w': 0o222, 'x': 0o111}
	mask := fs.ModePerm
	for _, clause := range c.list(name) {
		who, what, ok := strings.Cut(clause, "=")
		if !ok || strings.Trim(who, "ugoa") != "" || strings.Trim(what, "rwx") != "" {
			return 0, c.invalid(name)
		}
		for _, class := range cmp.Or(who, "a") {
			for _, right := range what {
				mask &^= classes[class] & rights[right]
			}
		}
	}
	return mask, nil
}

func (c config) invalid(name string) error {
	return fmt.Errorf("the Hadoop setting %s can't be %q", name, c[name])
}
