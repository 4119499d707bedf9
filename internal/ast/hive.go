package ast

func (*Insert) statement()  {}
func (*Repair) statement()  {}
func (*Ignored) statement() {}

// Storage is what Hive's ROW FORMAT, STORED AS and TBLPROPERTIES say about files. A field is zero
// where they say nothing, and Hive's default then applies.
type Storage struct {
	Pos
	Format        StorageFormat
	Delimiter     string
	ItemDelimiter string // between the elements of an array
	Quote, Escape string
	Null          *string
	SkipLines     int // at the top of each file
}

// StorageFormat is a kind of file that Hive's DDL can name.
type StorageFormat uint8

// The formats.
const (
	StoredAsText StorageFormat = iota // delimited, with no quoting
	StoredAsCSV                       // OpenCSVSerde
	StoredAsJSON
	StoredAsParquet
)

// Insert is INSERT INTO or INSERT OVERWRITE, of a table or else a directory.
type Insert struct {
	Pos
	Overwrite bool
	Table     Name
	Partition []PartitionKey
	Columns   []Name
	Directory string
	Storage   *Storage // of the directory, if stated
	Query     *Query
}

// PartitionKey is one entry of PARTITION (...). Value is nil if the query supplies it.
type PartitionKey struct {
	Column Name
	Value  Expr
}

// Repair tells of new partitions in a table's folder: MSCK REPAIR TABLE, or ALTER TABLE with
// RECOVER PARTITIONS or ADD PARTITION.
type Repair struct {
	Pos
	Table Name
}

// Ignored is housekeeping that Hive's scripts need and mrq doesn't, such as ANALYZE TABLE.
type Ignored struct {
	Pos
	Notice string
}
