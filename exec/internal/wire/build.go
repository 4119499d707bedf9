package wire

import (
	"fmt"
	"runtime/debug"
)

// protocol changes with anything that a worker and the mrq that sent it must agree on.
const protocol = 3

// Build tells one mrq from another. A stage gives functions' overloads by number and keys by hash,
// so a worker that could read another version's stage might still give other rows.
type Build struct {
	Protocol int
	Version  string // "" if the go command recorded none, as where mrq is a library
}

// ThisBuild describes the running program.
func ThisBuild() Build {
	build := Build{Protocol: protocol}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == "mrq" && info.Main.Version != "(devel)" {
		build.Version = info.Main.Version
	}
	return build
}

// Check refuses a worker that is known to differ from b.
func (b Build) Check(worker Build) error {
	switch {
	case b.Protocol != worker.Protocol:
		return fmt.Errorf("they follow protocol %d, not %d", b.Protocol, worker.Protocol)
	case b.Version != worker.Version && b.Version != "" && worker.Version != "":
		return fmt.Errorf("they are from mrq %s, not %s", b.Version, worker.Version)
	}
	return nil
}
