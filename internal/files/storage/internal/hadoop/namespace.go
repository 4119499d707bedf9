package hadoop

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// request makes a call whose refusal keeps the NameNode's reason, which the library's own methods drop.
func (c *Cluster) request(ctx context.Context, method string, arguments fields) (protoreflect.Message, error) {
	return call(ctx, c, func(client *hdfs.Client) (protoreflect.Message, error) {
		return execute(client, method, arguments)
	})
}

// Stat returns nil if nothing is at a path.
func (c *Cluster) Stat(ctx context.Context, name string) (*Status, error) {
	response, err := c.request(ctx, "getFileInfo", fields{"src": name})
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil || !get(response, "fs").Message().IsValid() {
		return nil, err
	}
	return statusIn(get(response, "fs")), nil
}

func statusIn(value protoreflect.Value) *Status {
	return statusOf(value.Message().Interface().(*hdfs.FileStatus))
}

// List returns what a folder holds, in order of name. Of a file it returns the status, with no name.
func (c *Cluster) List(ctx context.Context, name string) ([]*Status, error) {
	return c.list(ctx, name, false)
}

// Locate is List with the blocks of each file.
func (c *Cluster) Locate(ctx context.Context, name string) ([]*Status, error) {
	return c.list(ctx, name, true)
}

func (c *Cluster) list(ctx context.Context, name string, withBlocks bool) (all []*Status, _ error) {
	for after := ""; ; after = all[len(all)-1].Name {
		arguments := fields{"src": name, "startAfter": []byte(after), "needLocation": withBlocks}
		response, err := c.request(ctx, "getListing", arguments)
		if errors.Is(err, syscall.ENOTDIR) || err == nil && !get(response, "dirList").Message().IsValid() {
			err = fs.ErrNotExist
		}
		if err != nil {
			return nil, err
		}
		listing := get(response, "dirList").Message()
		page := get(listing, "partialListing").List()
		for i := range page.Len() {
			all = append(all, statusIn(page.Get(i)))
		}
		if get(listing, "remainingEntries").Uint() == 0 || page.Len() == 0 {
			return all, nil
		}
	}
}

// MakeFolder makes a folder and those above it, unless they are there.
func (c *Cluster) MakeFolder(ctx context.Context, name string) error {
	return c.makeFolder(ctx, name, fs.ModePerm&^c.umask)
}

func (c *Cluster) makeFolder(ctx context.Context, name string, mode fs.FileMode) error {
	permissions := newMessage("hdfs.FsPermissionProto", fields{"perm": uint32(mode)})
	_, err := c.request(ctx, "mkdirs", fields{"src": name, "masked": permissions, "createParent": true})
	if errors.Is(err, fs.ErrExist) {
		return syscall.ENOTDIR
	}
	return err
}

// Rename moves a file or folder in one step. If something is at the new path, the error is fs.ErrExist.
func (c *Cluster) Rename(ctx context.Context, from, to string) error {
	return c.rename(ctx, from, to, false)
}

// Replace moves a file in one step, in place of any other.
func (c *Cluster) Replace(ctx context.Context, from, to string) error {
	return c.rename(ctx, from, to, true)
}

// rename isn't cancelled once it has begun, since its caller must know what became of it.
func (c *Cluster) rename(ctx context.Context, from, to string, overwrites bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tries := 0
	return c.do(context.WithoutCancel(ctx), func(client *hdfs.Client) error {
		tries++
		_, err := execute(client, "rename2", fields{"src": from, "dst": to, "overwriteDest": overwrites})
		if class, _ := exception(err); class == "FileNotFoundException" && tries > 1 {
			_, err = client.Stat(to) // which is there if only the reply to an earlier try was lost
		}
		return err
	})
}

// Concat moves the blocks of one file to the end of another in the same folder, which should then have size bytes.
func (c *Cluster) Concat(ctx context.Context, name, tail string, size int64) error {
	_, err := c.request(context.WithoutCancel(ctx), "concat", fields{"trg": name, "srcs": []any{tail}})
	// The size is the judge, since a call that is made again after its reply was lost finds no tail.
	status, statErr := c.Stat(ctx, name)
	if status != nil && status.Size == size {
		return nil
	}
	return cmp.Or(err, statErr, errors.New("its parts don't add up"))
}

// Delete removes a file, or a folder with all that it holds. That nothing is there is no error.
func (c *Cluster) Delete(ctx context.Context, name string) error {
	_, err := c.request(ctx, "delete", fields{"src": name, "recursive": true})
	return err
}

// DeleteIfEmpty reports whether it removed a folder.
func (c *Cluster) DeleteIfEmpty(ctx context.Context, folder string) bool {
	if status, _ := c.Stat(ctx, folder); status == nil || !status.IsFolder {
		return false
	}
	_, err := c.request(ctx, "delete", fields{"src": folder, "recursive": false})
	return err == nil
}

// SetMode changes the permissions of what the user owns.
func (c *Cluster) SetMode(ctx context.Context, name string, mode fs.FileMode) error {
	return c.do(ctx, func(client *hdfs.Client) error { return client.Chmod(name, mode) })
}

// HasQuota reports whether a folder has a quota of its own.
func (c *Cluster) HasQuota(ctx context.Context, folder string) (bool, error) {
	return call(ctx, c, func(client *hdfs.Client) (bool, error) {
		summary, err := client.GetContentSummary(folder)
		return err == nil && (summary.NameQuota() >= 0 || summary.SpaceQuota() >= 0), err
	})
}

// Home returns the user's own folder, which need not exist. Of a Kerberos principal it takes the first part.
func (c *Cluster) Home(ctx context.Context) (string, error) {
	return call(ctx, c, func(client *hdfs.Client) (string, error) {
		name := client.User()
		name = name[:strings.IndexAny(name+"@", "/@")]
		if prefix := c.config["dfs.user.home.dir.prefix"]; prefix != "" {
			return path.Join(prefix, name), nil
		}
		return path.Join("/user", name), nil
	})
}
