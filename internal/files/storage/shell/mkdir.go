package shell

import (
	"context"
	"errors"
)

func (in *invocation) makeFolders(ctx context.Context) error {
	var folders []item
	planned := map[string]bool{}
	for _, written := range in.paths {
		folder, err := in.resolve(ctx, written)
		if err == nil {
			folder, err = folder.stat(ctx)
		}
		switch {
		case err != nil:
		case folder.status != nil && (!folder.isFolder() || !in.flags["-p"]):
			err = folder.fail(errors.New("it exists already"))
		case !in.flags["-p"] && !planned[folder.child("..").String()]:
			err = folder.checkParent(ctx)
		}
		if err != nil {
			return err
		}
		folders, planned[folder.String()] = append(folders, folder), true
	}
	for _, folder := range folders {
		if err := folder.cluster.MakeFolder(ctx, folder.path); err != nil {
			return folder.fail(err)
		}
	}
	return nil
}
