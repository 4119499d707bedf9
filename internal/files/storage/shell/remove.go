package shell

import (
	"context"
	"errors"
	"fmt"
)

func (in *invocation) remove(ctx context.Context) error {
	items, err := in.expand(ctx, in.paths, in.flags["-f"])
	if err != nil {
		return err
	}
	for _, i := range items {
		switch {
		case i.path == "/":
			return i.fail(errors.New("the root can't be removed"))
		case i.isFolder() && !in.flags["-r"] && !in.flags["-R"]:
			return i.fail(errors.New("it is a folder, which needs -r"))
		}
	}
	for _, i := range items {
		if err := in.removeOne(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

func (in *invocation) removeOne(ctx context.Context, i item) error {
	if now, err := i.stat(ctx); now.status == nil { // it may have gone with an earlier one
		return err
	}
	if !in.flags["-skipTrash"] {
		place, err := i.cluster.PlaceInTrash(ctx, i.path)
		if place != "" {
			err = i.cluster.Rename(ctx, i.path, place)
		}
		if err != nil {
			return fmt.Errorf("cannot move %s to the trash: %w; -skipTrash deletes it for good", i, err)
		}
		if place != "" {
			return nil
		}
	}
	return i.fail(i.cluster.Delete(ctx, i.path))
}
