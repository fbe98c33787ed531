//go:build compat

package compat

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestKafkaTools(t *testing.T) {
	c := startCluster(t, "auto.leader.rebalance.enable=false")
	for name, use := range map[string]func(*cluster){
		"topics and configs": useTopics, "console and groups": useGroups, "offsets": useOffsets, "replicas": useReplicas,
		"transactions": useTransactions, "perf": usePerfTests, "verifiable": useVerifiableClients,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			use(c.within(t))
		})
	}
}

func useTopics(c *cluster) {
	c.tool("topics --bootstrap-server BOOTSTRAP --create --topic made --partitions 2 --config segment.index.bytes=1048576")
	c.tool("topics --bootstrap-server BOOTSTRAP --alter --topic made --partitions 4")
	c.tool("configs --bootstrap-server BOOTSTRAP --alter --topic made --add-config retention.ms=60000")
	c.Expect(c.tool("configs --bootstrap-server BOOTSTRAP --describe --topic made")).To(
		And(ContainSubstring("retention.ms=60000"), ContainSubstring("segment.index.bytes=1048576"), Not(ContainSubstring("cleanup.policy"))))
	c.Expect(c.tool("topics --bootstrap-server BOOTSTRAP --describe --topic made")).To(MatchRegexp(`PartitionCount: 4\s+ReplicationFactor: 3`))
	c.tool("topics --bootstrap-server BOOTSTRAP --delete --topic made")
	c.Eventually(c.topics).ShouldNot(HaveKey("made"))
}

func useGroups(c *cluster) {
	c.createTopic("console")
	c.produce("console", 0, 30)
	c.run(input(c.toolCommand("console-producer --bootstrap-server BOOTSTRAP --topic console"), numbers(30, 40)))
	c.Expect(lines(c.tool("console-consumer --bootstrap-server BOOTSTRAP --topic console --group readers --from-beginning --max-messages 40"))).
		To(ContainElements(numbers(0, 40)))

	const groups = "consumer-groups --bootstrap-server BOOTSTRAP "
	c.Expect(lines(c.tool(groups + "--list"))).To(ContainElement("readers"))
	c.tool(groups + "--group readers --topic console --reset-offsets --to-offset 4 --execute")
	c.Expect(c.committed("readers", "console")).To(everyPartitionAt(4))
	c.Expect(c.tool(groups + "--group readers --describe")).To(MatchRegexp(`readers\s+console\s+2\s+4\s+(10\s+6|20\s+16)`))
	c.tool(groups + "--group readers --all-topics --reset-offsets --to-datetime 2020-01-01T00:00:00.000 --execute")
	c.Expect(c.committed("readers", "console")).To(everyPartitionAt(0))
	c.tool(groups + "--group readers --delete")
	c.Expect(c.committed("readers", "console")).To(BeEmpty())
}

func useOffsets(c *cluster) {
	c.createTopic("trimmed")
	c.produce("trimmed", 0, 30)
	c.Expect(c.tool("delete-records --bootstrap-server BOOTSTRAP --offset-json-file",
		c.file(`{"version": 1, "partitions": [{"topic": "trimmed", "partition": 1, "offset": 7}]}`))).To(ContainSubstring("low_watermark: 7"))
	const offsets = "get-offsets --bootstrap-server BOOTSTRAP --topic trimmed --time "
	c.Expect(lines(c.tool(offsets + "earliest"))).To(ConsistOf("trimmed:0:0", "trimmed:1:7", "trimmed:2:0"))
	c.Expect(lines(c.tool(offsets + "latest"))).To(ConsistOf("trimmed:0:10", "trimmed:1:10", "trimmed:2:10"))
	c.Eventually(func() string {
		return c.tool("dump-log --print-data-log --files", filepath.Join(c.nodes[0].Dir, "data", "trimmed-2", fmt.Sprintf("%020d.log", 0)))
	}).Should(And(ContainSubstring("isvalid: true"), ContainSubstring("key: 29 payload: 29")))
}

func useReplicas(c *cluster) {
	c.tool("topics --bootstrap-server BOOTSTRAP --create --topic moved --replica-assignment 0:1,0:1,0:1")
	c.produce("moved", 0, 30)
	plan := c.file(`{"version": 1, "partitions": [{"topic": "moved", "partition": 0, "replicas": [2, 0]}]}`)
	const reassign = "reassign-partitions --bootstrap-server BOOTSTRAP --reassignment-json-file"
	c.tool(reassign, plan, "--execute", "--throttle", "1000000")
	c.Eventually(func() string { return c.tool(reassign, plan, "--verify") }).Should(ContainSubstring("moved-0 is completed"))
	c.Expect(c.settings("moved")).To(HaveKeyWithValue("leader.replication.throttled.replicas", ""))

	c.Expect(c.tool("leader-election --bootstrap-server BOOTSTRAP --election-type preferred --topic moved --partition 0")).
		To(ContainSubstring("Successfully completed"))
	c.Eventually(c.topics).Should(HaveKeyWithValue("moved", HaveField("Partitions", HaveKeyWithValue(int32(0),
		And(HaveField("Leader", int32(2)), HaveField("Replicas", []int32{2, 0}))))))
	c.Expect(c.tool("log-dirs --bootstrap-server BOOTSTRAP --describe --broker-list 2 --topic-list moved")).
		To(And(MatchRegexp(`"partition":"moved-0","size":[1-9]`), Not(ContainSubstring("moved-1"))))
	c.Expect(c.values("moved")).To(ConsistOf(numbers(0, 30)))
	cancelReassignment(c)
}

// cancelReassignment cannot run beside another move, because throttles are the brokers'.
func cancelReassignment(c *cluster) {
	c.tool("topics --bootstrap-server BOOTSTRAP --create --topic kept --replica-assignment 0")
	producer := c.client(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for range 4 {
		c.Expect(producer.ProduceSync(c.context(), &kgo.Record{Topic: "kept", Value: make([]byte, 500<<10)}).FirstErr()).To(Succeed())
	}
	const reassign = "reassign-partitions --bootstrap-server BOOTSTRAP "
	_, proposal, _ := strings.Cut(c.tool(reassign+"--generate --broker-list 1,2 --topics-to-move-json-file",
		c.file(`{"version": 1, "topics": [{"topic": "kept"}]}`)), "Proposed partition reassignment configuration")
	plan := c.file(proposal)
	c.tool(reassign+"--execute --throttle 1024 --reassignment-json-file", plan)
	c.Expect(c.tool(reassign + "--list")).To(MatchRegexp(`kept-0: replicas: [12],0\. adding: [12]\. removing: 0\.`))
	c.Expect(c.tool(reassign+"--cancel --reassignment-json-file", plan)).To(ContainSubstring("Successfully cancelled"))
	c.Eventually(c.topics).Should(HaveKeyWithValue("kept", HaveField("Partitions", HaveKeyWithValue(int32(0), HaveField("Replicas", []int32{0})))))
	c.Expect(c.records("kept")).To(HaveLen(4))
}

func useTransactions(c *cluster) {
	c.createTopic("open")
	producer := c.client(kgo.TransactionalID("opener"), kgo.TransactionTimeout(2*patience))
	c.Expect(producer.BeginTransaction()).To(Succeed())
	c.Expect(producer.ProduceSync(c.context(), &kgo.Record{Topic: "open", Value: []byte("undecided")}).FirstErr()).To(Succeed())
	c.produce("open", 0, 1)
	id, _, err := producer.ProducerID(c.context())
	c.Expect(err).NotTo(HaveOccurred())

	const transactions = "transactions --bootstrap-server BOOTSTRAP "
	c.Expect(c.tool(transactions + "list")).To(MatchRegexp(`opener\s+\d\s+%d\s+Ongoing`, id))
	c.Expect(c.tool(transactions + "describe --transactional-id opener")).To(MatchRegexp(`Ongoing.*open-0`))
	c.Expect(c.tool(transactions + "describe-producers --topic open --partition 0")).To(MatchRegexp(`(?m)^%d\s.*\s0\s*$`, id))
	// Its coordinator knows of the transaction, so it does not hang.
	c.Expect(c.tool(transactions + "find-hanging --topic open --max-transaction-timeout 0")).To(And(ContainSubstring("StartOffset"), Not(ContainSubstring("open"))))
	c.Expect(c.values("open")).To(BeEmpty())
	c.tool(transactions + "abort --topic open --partition 0 --start-offset 0")
	c.Eventually(c.values).WithArguments("open").Should(ConsistOf("0"))
}

func usePerfTests(c *cluster) {
	c.createTopic("perf")
	c.Expect(c.tool("producer-perf-test --bootstrap-server BOOTSTRAP --topic perf --num-records 2000 --record-size 100 --throughput -1")).
		To(ContainSubstring("2000 records sent"))
	c.Expect(c.records("perf")).To(HaveLen(2000))
	c.Expect(c.tool("consumer-perf-test --bootstrap-server BOOTSTRAP --topic perf --num-records 2000 --timeout 120000")).To(ContainSubstring(", 2000, "))
}

func useVerifiableClients(c *cluster) {
	c.createTopic("verified")
	sent := c.tool("verifiable-producer --bootstrap-server BOOTSTRAP --topic verified --max-messages 100")
	c.Expect(strings.Count(sent, "producer_send_success")).To(Equal(100))
	c.Expect(c.values("verified")).To(ConsistOf(numbers(0, 100)))
	read := c.tool("verifiable-consumer --bootstrap-server BOOTSTRAP --topic verified --group-id verifiers --group-protocol consumer --max-messages 100 --verbose")
	c.Expect(strings.Count(read, "record_data")).To(Equal(100))
	c.Expect(read).To(And(ContainSubstring(`"success":true`), Not(ContainSubstring(`"success":false`))))
}
