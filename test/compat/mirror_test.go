//go:build compat

package compat

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"samsa.dev/samsa/test/kafka"
)

func TestMirrorMakerMovesTopicsAndGroupsAsTheGuideSays(t *testing.T) {
	c := startCluster(t)
	source := newEndpoint(t, kafka.StartSmall(t, "offsets.topic.num.partitions=1", kafka.Version)[0])
	source.createTopic("orders", "retention.ms", "7200000", "segment.index.bytes", "1048576")
	source.produce("orders", 0, 90)
	// Kafka's logs start at 10, so that no offset is the same on both sides.
	deleted, err := source.admin().DeleteRecords(c.context(), offsetsAt("orders", 10))
	c.Expect(deleted.Error(), err).To(Succeed())
	for group, offset := range map[string]int64{"finished": 30, "behind": 25} {
		c.Eventually(source.admin().CommitAllOffsets).WithArguments(c.context(), group, offsetsAt("orders", offset)).Should(Succeed())
	}

	guide, err := os.ReadFile("../../docs/migration.md")
	c.Expect(err).NotTo(HaveOccurred())
	_, properties, _ := strings.Cut(string(guide), "```properties\n")
	properties, _, _ = strings.Cut(properties, "```")
	properties = strings.NewReplacer("kafka:9092", source.bootstrap, "demo-bootstrap:9092", c.bootstrap).Replace(properties)
	classpath := c.classpath("org.apache.kafka:connect-mirror:"+MirrorMakerVersion, logger)
	mirror := c.background("MirrorMaker", c.java(classpath, "org.apache.kafka.connect.mirror.MirrorMaker", c.file(properties), "--clusters", "samsa"))

	c.await(mirror, c.holds("orders", 60))
	c.Expect(c.records("orders")).To(ConsistOf(source.copiesOf("orders")))
	c.Expect(c.settings("orders")).To(And(HaveKeyWithValue("retention.ms", "7200000"), HaveKeyWithValue("segment.index.bytes", "1048576")))
	c.Expect(c.topics()).To(HaveKeyWithValue("orders", HaveField("Partitions", HaveEach(HaveField("Replicas", HaveLen(brokerCount))))))
	c.Eventually(c.committed).WithArguments("finished", "orders").Should(everyPartitionAt(20))
	// MirrorMaker may have no translation for an offset behind the end. It must never skip a record.
	c.Expect(c.committed("behind", "orders")).NotTo(ContainElement(BeNumerically(">", 15)))
	c.Expect(source.topics()).To(HaveLen(1))
}

func offsetsAt(topic string, offset int64) (offsets kadm.Offsets) {
	for partition := range int32(partitionCount) {
		offsets.AddOffset(topic, partition, offset, -1)
	}
	return offsets
}

// copiesOf returns a matcher for each record of a topic whose logs start at 10.
func (e *endpoint) copiesOf(topic string) (matchers []OmegaMatcher) {
	records, err := e.records(topic)
	e.Expect(err).NotTo(HaveOccurred())
	for _, r := range records {
		matchers = append(matchers, Satisfy(func(mirrored *kgo.Record) bool {
			return mirrored.Partition == r.Partition && mirrored.Offset == r.Offset-10 && mirrored.Timestamp.Equal(r.Timestamp) &&
				string(mirrored.Key) == string(r.Key) && string(mirrored.Value) == string(r.Value)
		}))
	}
	return matchers
}
