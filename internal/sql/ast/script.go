package ast

func (*ChangeResources) statement() {}
func (*ListResources) statement()   {}

// ResourceKind is what ADD, DELETE and LIST work on.
type ResourceKind string

// The kinds of resource.
const (
	FileResource    ResourceKind = "FILE"
	ArchiveResource ResourceKind = "ARCHIVE"
	JarResource     ResourceKind = "JAR"
)

// ChangeResources is ADD FILE, DELETE ARCHIVE and the like. A DELETE with no paths is of all of its kind.
type ChangeResources struct {
	Pos
	Delete bool
	Kind   ResourceKind
	Paths  []Name
}

// ListResources is LIST FILES, LIST ARCHIVES or LIST JARS. With no paths it lists all of its kind.
type ListResources struct {
	Pos
	Kind  ResourceKind
	Paths []Name
}

// DFS is a command of Hadoop's shell, such as dfs -rm -r /tmp/out.
type DFS struct {
	Pos
	Words []string // those after dfs
}

func (*DFS) statement() {}

// Transform passes the rows of a query block through a command. It is TRANSFORM, MAP or REDUCE ... USING.
type Transform struct {
	Pos
	Args    []Item
	Command Name        // as it was written
	Columns []ColumnDef // nil if there is no AS
	// In and Out are the ROW FORMAT of what the command reads and writes; nil if none is stated.
	In, Out *Storage
}
