package function

import (
	"cmp"
	"os"
	"os/user"
	"runtime/debug"

	"mrq/internal/data/types"
)

// sessionFunctions say who and what runs a statement. Each is folded into a constant while planning.
func sessionFunctions() []*Scalar {
	constant := func(value func() string) []overload {
		return []overload{{takes(types.Text), textOf(func(dst []byte, _ columns, _ int) ([]byte, error) {
			return append(dst, value()...), nil
		})}}
	}
	return []*Scalar{
		{Name: "current_database", Aliases: []string{"current_schema"}, Usage: "current_database()",
			Help: "The database that USE named last.", Example: "current_database()", Result: "default"},
		{Name: "getvariable", Usage: "getvariable(name)", Help: "The value that SET VARIABLE gave a name, or NULL.",
			Example: "getvariable('unset')", Result: "NULL"},
		{Name: "current_catalog", Usage: "current_catalog()", Help: "The name of Hive's default catalog.",
			Example: "current_catalog()", Result: "hive", Expansions: ByArity{0: "'hive'"}},
		{Name: "current_user", Usage: "current_user()", Help: "HADOOP_USER_NAME, or else the user who runs mrq.",
			Example: "current_user() IS NOT NULL", Result: "true", overloads: constant(userName)},
		{Name: "logged_in_user", Usage: "logged_in_user()", Help: "NULL, as on Hive's command line: nobody logs in.",
			Example: "logged_in_user()", Result: "NULL", Expansions: ByArity{0: "CAST(NULL AS TEXT)"}},
		{Name: "version", Usage: "version()", Help: "What mrq --version prints.",
			Example: "left(version(), 3)", Result: "mrq",
			overloads: constant(func() string { return "mrq " + Version() })},
	}
}

// Version is the tag, or the date and commit, that the go command recorded in the build.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(unknown)"
}

func userName() string {
	name := os.Getenv("USER")
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return cmp.Or(os.Getenv("HADOOP_USER_NAME"), name)
}
