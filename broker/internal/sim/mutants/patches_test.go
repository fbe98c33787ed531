// Package mutants_test proves that the seeded simulation can fail: it breaks one safety rule at a time in a copy of
// the source, and expects the checker to find an anomaly.
package mutants_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"samsa.dev/samsa/test/history"
)

type mutant struct {
	name     string
	file     string // under broker/internal
	old, new string
	signs    []history.Class // any of these counts
}

var lostData = []history.Class{history.LostWrite, history.Vanished, history.Forked}

var mutants = []mutant{
	{
		"acknowledge before the followers have it", "replica/quorum/quorum.go",
		"shared := q.shared(durable)", "shared := durable", lostData,
	},
	{
		"skip truncation", "replica/feed.go",
		"return rewind, end < theirs.End || epoch != theirs.Epoch && epoch != ident.NoEpoch", "return rewind, false",
		append(lostData, history.ReplicasDiffer),
	},
	{
		"skip the journal's sync", "storage/ring.go",
		"return s.synced(r.file.Sync())", "return nil", lostData,
	},
	{
		"append a retry again", "storage/producers.go",
		"return original, nil", "return nil, nil",
		[]history.Class{history.Duplicate},
	},
	{
		"elect outside the in-sync replicas", "leadership/decide/election.go",
		"p.Leader = first(p.Replicas, p.Eligible, m.present)", "p.Leader = first(p.Replicas, p.Replicas, m.present)", lostData,
	},
	{
		"hand over without draining", "replica/quorum/proposal.go",
		"q.hasSuccessor() && q.shared(facts.Durable) >= facts.End", "q.hasSuccessor()",
		[]history.Class{history.LostWrite},
	},
	{
		"read past open transactions", "replica/reader.go",
		"bounds.Stable = p.log.Stable(bounds.Watermark)", "bounds.Stable = bounds.Watermark",
		[]history.Class{history.AbortedRead},
	},
	{
		"drop the offsets of a committed transaction", "group/transaction.go",
		"case m.Commit:", "case false:",
		[]history.Class{history.ProcessedTwice},
	},
	{
		"compact aborted records like any others", "storage/outcomes.go",
		"return i < len(own) && own[i].First <= b.BaseOffset()", "return i < 0",
		[]history.Class{history.AbortedRead, history.LostWrite},
	},
}

func TestEveryPatchApplies(t *testing.T) {
	for _, m := range mutants {
		if _, source := m.patch(t); !strings.Contains(string(source), m.new) || len(m.signs) == 0 {
			t.Errorf("%q changes nothing, or expects nothing", m.name)
		}
	}
}

// patch returns the path of the mutant's file, and its broken source.
func (m mutant) patch(t *testing.T) (path string, patched []byte) {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", m.file))
	must(t, err)
	source, err := os.ReadFile(path)
	must(t, err)
	if n := strings.Count(string(source), m.old); n != 1 {
		t.Fatalf("the patch no longer applies: %s holds %q %d times; make the mutant match the code", m.file, m.old, n)
	}
	return path, []byte(strings.Replace(string(source), m.old, m.new, 1))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
