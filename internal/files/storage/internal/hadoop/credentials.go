package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	kerberos "github.com/jcmturner/gokrb5/v8/client"
	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// identify says who connects. It runs for each connection, so that a new ticket counts without a restart.
func (c *Cluster) identify(options *hdfs.ClientOptions) (err error) {
	if os.Getenv("HADOOP_PROXY_USER") != "" {
		return errors.New("HADOOP_PROXY_USER is set, and mrq can't act for another user")
	}
	if options.KerberosClient == nil {
		options.User, err = simpleUser()
		return err
	}
	token, err := c.delegationToken()
	if err != nil {
		return err
	}
	if token == nil {
		options.KerberosClient, err = fromTicketCache()
		return err
	}
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialNameNode(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return presentToken(conn, token, c.config.list("hadoop.rpc.protection"))
	}
	options.KerberosClient = nil
	options.User, err = ownerOf(token)
	return err
}

// simpleUser is the user of a cluster that asks for no proof. Spark's executors run under the account of their
// daemon, and have the driver's user in SPARK_USER.
func simpleUser() (string, error) {
	if name := cmp.Or(os.Getenv("HADOOP_USER_NAME"), os.Getenv("SPARK_USER")); name != "" {
		return name, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", errors.New("this account has no name; set HADOOP_USER_NAME")
	}
	return account.Username, nil
}

// delegationToken returns the cluster's token among those that YARN gives a container, or nil if it has none.
func (c *Cluster) delegationToken() (*hdfs.Token, error) {
	path := os.Getenv("HADOOP_TOKEN_FILE_LOCATION")
	if path == "" {
		return nil, nil
	}
	file, err := hdfs.LoadCredentialsFile(path)
	if err != nil {
		return nil, fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION: %v", err)
	}
	// A token names its name service, or else its NameNode by name or by number.
	services := append([]string{"ha-hdfs:" + c.host}, c.addresses...)
	for _, address := range c.addresses {
		if resolved, err := net.ResolveTCPAddr("tcp", address); err == nil {
			services = append(services, resolved.String())
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(file.Tokens)) {
		token := file.Tokens[alias]
		if token.Kind == hdfs.HDFSDelegationTokenKind && slices.Contains(services, token.Service) {
			return token, nil
		}
	}
	return nil, nil
}

func fromTicketCache() (*kerberos.Client, error) {
	name := cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid()))
	path := strings.TrimPrefix(name, "FILE:")
	const remedy = "run kinit, with KRB5CCNAME set to a file"
	if kind, _, ok := strings.Cut(path, ":"); ok && !filepath.IsAbs(path) {
		return nil, fmt.Errorf("mrq can't read a Kerberos cache of type %s; %s", kind, remedy)
	}
	cache, err := credentials.LoadCCache(path)
	if err != nil {
		return nil, fmt.Errorf("the cluster wants Kerberos, and %s has no ticket; %s", path, remedy)
	}
	isValid := func(ticket *credentials.Credential) bool { return ticket.EndTime.After(time.Now()) }
	if !slices.ContainsFunc(cache.GetEntries(), isValid) {
		return nil, errors.New("the Kerberos ticket has expired; run kinit")
	}
	settings, err := krbconfig.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if _, isMinor := errors.AsType[krbconfig.UnsupportedDirective](err); err != nil && !isMinor {
		return nil, fmt.Errorf("the Kerberos configuration is not valid: %v", err)
	}
	return kerberos.NewFromCCache(cache, settings)
}
