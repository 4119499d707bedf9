//go:build unix

package storage

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCheckRefusesWithoutQuoting(t *testing.T) {
	for location, want := range map[string]string{
		"s3://b/k": "", "S3A://my.b-1/a@b:c": "", "s3://b": "", "odd/s3://name": "", "x.csv": "",
		"s3://id:hunter2@b/k": "credentials", "s3a://id:hun/ter2@b/k": "credentials", "s3://hunter2@b": "credentials",
		"hdfs://nn:8020/a@b": "", "hdfs:///k": "", "hdfs:/k": "", "HDFS://[::1]:8020": "", "viewfs://c/k": "mounted there",
		"hdfs://id:hunter2@host/k": "HADOOP_USER_NAME", "hdfs://id:hun/ter2@host": "a NameNode", "hdfs://a,b/k": "a NameNode",
		"https://host/k?hunter2": "https:// locations",
		"file:///k":              "the path alone", "s3://": "one bucket", "s3://b*/k": "one bucket", "s3://host:9000/b": "one bucket",
	} {
		if err := Check(location); (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "ter2")) {
			t.Errorf("%s: %v", location, err)
		}
	}
}

// S3's keys are matched whole, where local folders are walked.
func TestAGlobHasTheSameFilesEitherWay(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := strings.Fields("t/.h/a t/_b t/_k=1/a t/a/_t/b t/a/a/a t/a/a/b.x t/a/b t/ab t/b.x t/k=1/.c t/k=1/a")
	for _, path := range paths {
		check(t, save(path, "x"))
	}
	random, choices := rand.New(rand.NewPCG(3, 4)), strings.Split("*,**,a,a*,?,*.x,_*,.*,[ab],k=*,", ",")
	for range 500 {
		patterns := []string{"t*"}
		for range random.IntN(4) {
			patterns = append(patterns, choices[random.IntN(len(choices))])
		}
		entries, err := Find(t.Context(), ".", strings.Join(patterns, "/"))
		var walked []string
		for _, entry := range entries {
			walked = append(walked, entry.Path)
		}
		matched := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !matchesPath(patterns, strings.Split(path, "/")) })
		if !slices.Equal(walked, matched) || err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: walking finds %v, %v, and matching %v", patterns, walked, err, matched)
		}
	}
}
