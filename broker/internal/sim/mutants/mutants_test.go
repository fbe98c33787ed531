//go:build mutants

package mutants_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// maxSeeds is far more than any mutant has needed.
const maxSeeds = 400

var failedSeed = regexp.MustCompile(`FROM=(\d+)`)

func TestTheSimulationCatches(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			program := m.build(t)
			// Other safeguards may turn the mutant into a cluster that merely does not recover. The search then goes on.
			for from := 0; from < maxSeeds; {
				output, _ := exec.CommandContext(t.Context(), program, "-test.run=TestSeeds", "-test.failfast",
					fmt.Sprint("-from=", from), fmt.Sprint("-seeds=", maxSeeds-from)).CombinedOutput() // it is meant to fail
				failed := failedSeed.FindSubmatch(output)
				if failed == nil {
					t.Fatalf("no anomaly from seed %d on:\n%s", from, output[max(len(output)-4000, 0):])
				}
				for _, sign := range m.signs {
					if strings.Contains(string(output), "anomaly: "+string(sign)) {
						t.Logf("%s, near seed %s", sign, failed[1])
						return
					}
				}
				seed, err := strconv.Atoi(string(failed[1]))
				must(t, err)
				from = seed + 1
			}
			t.Errorf("no seed showed any of %q", m.signs)
		})
	}
}

// build returns the path of the simulation, compiled with the mutant.
func (m mutant) build(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "sim.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-tags=synctests", "-vet=off", "-overlay="+m.overlay(t), "-o", program, "..")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the patched %s does not build: %v\n%s", m.file, err, output)
	}
	return program
}

// overlay writes the patched file, and returns the path of the file that tells the go command to use it.
func (m mutant) overlay(t *testing.T) string {
	path, source := m.patch(t)
	dir := t.TempDir()
	patched, overlay := filepath.Join(dir, "patched.go"), filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(patched, source, 0o600))
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{path: patched}})
	must(t, err)
	must(t, os.WriteFile(overlay, replacements, 0o600))
	return overlay
}
