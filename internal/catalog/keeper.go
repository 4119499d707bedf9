package catalog

import (
	"context"
	"errors"

	"mrq/internal/catalog/embedded"
	"mrq/internal/catalog/metastore"
	"mrq/internal/catalog/store"
	"mrq/internal/files/storage"
)

// Keeper is a store, and which kind of one it is.
type Keeper struct {
	store.Transactional
	Kind KeeperKind
}

// KeeperKind is where a Keeper has its records.
type KeeperKind uint8

// The kinds of keeper.
const (
	Memory KeeperKind = iota
	Warehouse
	Metastore
)

// OpenWarehouse returns the keeper of a local folder. It tells notify when a statement has to wait.
func OpenWarehouse(ctx context.Context, folder string, notify func(string)) (*Keeper, error) {
	s, err := embedded.OpenWarehouse(ctx, folder, notify)
	if err != nil {
		return nil, err
	}
	return &Keeper{s, Warehouse}, nil
}

// OpenMetastore returns the keeper at some thrift:// addresses.
func OpenMetastore(ctx context.Context, uris string) (*Keeper, error) {
	s, err := metastore.Open(ctx, uris)
	if err != nil {
		return nil, err
	}
	return &Keeper{unlocked{s}, Metastore}, nil
}

// unlocked is a store that others share without locks, as Hive and Spark do a metastore. Each of its changes takes
// effect by itself.
type unlocked struct{ store.Store }

func (unlocked) ListsPartitions(context.Context, store.Name) (bool, error) { return true, nil }
func (unlocked) Hold(context.Context, store.Name) error                    { return nil }
func (unlocked) Release()                                                  {}
func (unlocked) View(_ context.Context, read func() error) error           { return read() }

func (unlocked) Update(_ context.Context, _ []store.Name, change func(*storage.Change) error) error {
	files := storage.NewChange("")
	if err := change(files); err != nil {
		return errors.Join(err, files.Rollback())
	}
	return files.Commit()
}
