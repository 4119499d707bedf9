package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// fileSystem is a kind of store whose locations are URLs.
type fileSystem struct {
	schemes []string // in lower case; messages give the first
	// check refuses a URL without a request. Its error must not quote the host or the rest, which may hold a secret.
	check func(scheme, host, rest string) error
	// connect returns the store of a host that has passed check. The scheme is as the user spelled it.
	connect func(ctx context.Context, scheme, host string) (store, error)
	// qualify, if it is set, returns the one spelling of a URL that has passed check.
	qualify func(host, rest string) string
	// hasFolders says that its stores are each a hierarchy.
	hasFolders bool
}

// fileSystems is every file system but the local one, which has the paths with no scheme.
var fileSystems = []fileSystem{
	{schemes: []string{"s3", "s3a"}, check: checkS3, connect: connectS3},
	{schemes: []string{"hdfs"}, check: checkHDFS, connect: connectHDFS, qualify: qualifyHDFS, hasFolders: true},
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// splitURL cuts scheme://host/rest. The scheme of a local path is "".
func splitURL(location string) (scheme, host, rest string) {
	if rest, ok := strings.CutPrefix(location, "hdfs:/"); ok && !strings.HasPrefix(rest, "/") { // as Hadoop allows
		return "hdfs", "", rest
	}
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok || len(scheme) < 2 || strings.Trim(scheme, alphanumerics+"+-") != "" {
		return "", "", location
	}
	host, rest, _ = strings.Cut(rest, "/")
	return scheme, host, rest
}

// WithoutFileScheme returns the path of a location such as file:/data or file:///data, and any other as it is.
func WithoutFileScheme(location string) string {
	path, ok := strings.CutPrefix(location, "file:/")
	if !ok || strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") { // which names a host
		return location
	}
	return "/" + strings.TrimLeft(path, "/")
}

// IsRemote reports whether each read of path waits on a network, so that many should overlap.
func IsRemote(path string) bool {
	scheme, _, _ := splitURL(path)
	return scheme != ""
}

// HasFolders reports whether a location is where a folder can be empty, and can be moved. On S3 it is only a prefix.
func HasFolders(location string) bool {
	if !IsRemote(location) {
		return true
	}
	system, _ := fileSystemOf(location)
	return system.hasFolders
}

// CanMove reports whether a rename reaches from one location to another.
func CanMove(from, to string) bool {
	_, fromHost, _ := splitURL(qualified(from))
	_, toHost, _ := splitURL(qualified(to))
	return HasFolders(from) && HasFolders(to) && IsRemote(from) == IsRemote(to) && fromHost == toHost
}

// qualified spells a URL in full, so that it can be compared with another, and means the same on any machine.
func qualified(location string) string {
	scheme, host, rest := splitURL(location)
	if scheme == "" {
		return location
	}
	if system, err := fileSystemOf(location); err == nil && system.qualify != nil {
		return system.qualify(host, rest)
	}
	return location
}

// Check refuses a location that no file system has, without a request. A location may hold a secret, so the error
// doesn't quote it, and no other error should until it has passed Check.
func Check(location string) error {
	if !IsRemote(location) {
		return nil
	}
	_, err := fileSystemOf(location)
	return err
}

// fileSystemOf returns the file system of a URL, if that accepts it.
func fileSystemOf(url string) (fileSystem, error) {
	scheme, host, rest := splitURL(url)
	scheme = strings.ToLower(scheme)
	var known []string
	for _, system := range fileSystems {
		if slices.Contains(system.schemes, scheme) {
			return system, system.check(scheme, host, rest)
		}
		known = append(known, system.schemes[0]+"://")
	}
	switch scheme {
	case "file":
		return fileSystem{}, errors.New("file:// locations are not supported; write the path alone")
	case "viewfs":
		return fileSystem{}, errors.New("viewfs:// locations are not supported; write the hdfs:// one mounted there")
	}
	return fileSystem{}, fmt.Errorf(
		"%s:// locations are not supported; mrq reads and writes local or mounted files, %s",
		scheme, strings.Join(known, " and "))
}

// storeOf returns the store of a location. The verb goes in the error if the store can't be reached.
func storeOf(ctx context.Context, verb, location string) (store, error) {
	scheme, host, _ := splitURL(location)
	if scheme == "" {
		return local{}, nil
	}
	system, err := fileSystemOf(location)
	if err != nil {
		return nil, err
	}
	s, err := system.connect(ctx, scheme, host)
	return s, describe(verb, location, err)
}

// Within returns the path of a name, which may be "", in a folder. A key is never cleaned.
func Within(folder, name string) string {
	if name == "" {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + strings.TrimSuffix(name, "/")
}
