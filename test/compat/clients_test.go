//go:build compat

package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"samsa.dev/samsa/test/kafka"
)

// tour runs a program with the arguments BOOTSTRAP NAME. Each such program, in its own client library,
//   - creates the topic NAME with three partitions and three replicas, and sets its retention.ms to 7200000;
//   - creates and deletes the topic NAME-gone;
//   - produces the numbers below 150, padded to 100 digits, n to partition n%3, thirty in each codec;
//   - commits 150 to 152 in one transaction, after aborting 900 to 902 in another;
//   - reads all that is committed in the group NAME, and commits its offsets;
//   - prints what its admin client sees, and each number that it read.
func (c *cluster) tour(name string, cmd *exec.Cmd) {
	cmd.Args = append(cmd.Args, c.bootstrap, name)
	want := append(numbers(0, 153), "brokers 3", "partitions 3", "retention.ms 7200000", "group "+name, "offsets 3")
	c.Expect(lines(c.run(cmd))).To(ConsistOf(want))

	records, err := c.records(name)
	c.Expect(records, err).To(HaveLen(153))
	codecs := map[uint8]bool{}
	for _, r := range records {
		codecs[r.Attrs.CompressionType()] = true
	}
	c.Expect(codecs).To(HaveLen(5))
	// Each partition has 50 records, an aborted one, a committed one, and their markers. A client may stop short of the last.
	c.Expect(c.committed(name, name)).To(And(HaveLen(partitionCount), HaveEach(BeElementOf(int64(53), int64(54)))))
	c.Expect(c.settings(name)).To(HaveKeyWithValue("retention.ms", "7200000"))
	c.Expect(c.topics()).NotTo(HaveKey(name + "-gone"))
}

func TestJavaClient(t *testing.T) {
	c := startCluster(t)
	classpath, err := kafka.Classpath()
	c.Expect(err).NotTo(HaveOccurred())
	classpath = c.compile("Tour", classpath)
	for _, protocol := range []string{"classic", "consumer"} {
		c.tour(protocol, c.java(classpath, "-Dprotocol="+protocol, "Tour"))
	}
}

func TestJavaGroupSwitchesProtocolWhileItReadsByRegex(t *testing.T) {
	c := startCluster(t)
	classpath, err := kafka.Classpath()
	c.Expect(err).NotTo(HaveOccurred())
	for i, topic := range []string{"read-a", "read-b", "unread"} {
		c.createTopic(topic)
		c.produce(topic, 60*i, 60*(i+1))
	}
	c.Expect(lines(c.run(c.java(c.compile("Switch", classpath), "Switch", c.bootstrap)))).To(ConsistOf(numbers(0, 120)))
}

func TestOldJavaClient(t *testing.T) {
	c := startCluster(t)
	classpath, err := kafka.OldClasspath()
	c.Expect(err).NotTo(HaveOccurred())
	c.tour("old", c.java(c.compile("Tour", classpath), "-Dprotocol=classic", "Tour"))
}

func TestSarama(t *testing.T) {
	c := startCluster(t)
	c.tour("sarama", exec.CommandContext(c.context(), "go", "-C", "sarama", "run", "."))
}

func TestLibrdkafka(t *testing.T) {
	c := startCluster(t)
	cache, err := os.UserCacheDir()
	c.Expect(err).NotTo(HaveOccurred())
	library := filepath.Join(cache, "samsa", "confluent-kafka-"+ConfluentKafkaVersion)
	if _, err := os.Stat(filepath.Join(library, "confluent_kafka")); err != nil {
		c.run(exec.CommandContext(c.context(), "python3", "-m", "pip", "install", "--target", library, "confluent-kafka=="+ConfluentKafkaVersion))
	}
	for _, protocol := range []string{"classic", "consumer"} {
		cmd := exec.CommandContext(c.context(), "python3", "testdata/tour.py", protocol)
		cmd.Env = append(os.Environ(), "PYTHONPATH="+library)
		c.tour(protocol, cmd)
	}
}

func TestKcat(t *testing.T) {
	c := startCluster(t)
	kcat := func(line string) *exec.Cmd {
		return exec.CommandContext(c.context(), "../../hack/tool", append([]string{"kcat", "-b", c.bootstrap}, strings.Fields(line)...)...)
	}
	c.createTopic("cat")
	c.run(input(kcat("-P -t cat -z zstd -X enable.idempotence=true"), numbers(0, 50)))
	c.run(input(kcat("-P -t cat -X transactional.id=cat"), numbers(50, 100)))
	c.Expect(lines(c.run(kcat("-G cats -X auto.offset.reset=earliest -c 100 cat")))).To(ConsistOf(numbers(0, 100)))
	c.Expect(c.committed("cats", "cat")).NotTo(BeEmpty())
	c.Expect(c.run(kcat("-L -t cat"))).To(And(ContainSubstring("3 brokers"), ContainSubstring(`topic "cat" with 3 partitions`)))
}
