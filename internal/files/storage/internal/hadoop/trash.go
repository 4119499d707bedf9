package hadoop

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// PlaceInTrash returns a free path, in a folder that exists, to which a rename puts a file or folder in the user's
// trash. It returns "" if the cluster has no trash, or the file is in it already.
func (c *Cluster) PlaceInTrash(ctx context.Context, name string) (string, error) {
	defaults, err := call(ctx, c, (*hdfs.Client).ServerDefaults)
	minutes, _ := strconv.ParseFloat(c.config["fs.trash.interval"], 64)
	if err != nil || defaults.TrashInterval == 0 && minutes <= 0 {
		return "", err
	}
	home, err := c.Home(ctx)
	trash := path.Join(home, ".Trash")
	switch {
	case err != nil || strings.HasPrefix(name+"/", trash+"/"):
		return "", err
	case strings.HasPrefix(trash, strings.TrimSuffix(name, "/")+"/"):
		return "", fmt.Errorf("it holds the trash, %s", trash)
	}
	place := path.Join(trash, "Current", name)
	if err := c.makeFolder(ctx, path.Dir(place), 0o700); err != nil {
		return "", err
	}
	// As in Hadoop, the time tells apart what was deleted twice.
	for free, now := place, time.Now().UnixMilli(); ; now++ {
		if taken, err := c.Stat(ctx, free); taken == nil {
			return free, err
		}
		free = fmt.Sprint(place, now)
	}
}
