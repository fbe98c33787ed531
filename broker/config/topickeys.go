package config

import (
	"math"
	"time"
)

const maxLong = "9223372036854775807"

// topicSetting is a topic key, and the broker key that gives its default, if there is one.
type topicSetting struct {
	name string
	setting
}

// settings binds every topic key to its field of t.
func (t *Topic) settings() []topicSetting {
	return []topicSetting{
		{"sync.on.ack", dynamic("log.sync.on.ack", "true", boolean(&t.SyncOnAck),
			"Answer `acks=all`, and show records to consumers, only once they are on the disk of every in-sync replica. "+
				"Internal topics always do.")},
		{"flush.messages", dynamic("log.flush.interval.messages", "10000", integer(&t.FlushMessages, 1, math.MaxInt64),
			"Without `sync.on.ack`, a partition is synced within this many records. The sync starts at half of it.")},
		{"flush.ms", dynamic("log.flush.interval.ms", "1000", millis(&t.FlushInterval, 0),
			"Without `sync.on.ack`, a record is synced after this long.").
			or("log.flush.scheduler.interval.ms", time.Millisecond)},
		{"retention.ms", dynamic("log.retention.ms", "604800000", millis(&t.Retention, -1),
			"A segment is deleted once its newest record is this old; -1 keeps it.").
			or("log.retention.minutes", time.Minute).or("log.retention.hours", time.Hour)},
		{"retention.bytes", dynamic("log.retention.bytes", "-1", integer(&t.RetentionBytes, -1, math.MaxInt64),
			"A partition's oldest segments are deleted while the rest still hold this much; -1 is unlimited.")},
		{"segment.ms", dynamic("log.roll.ms", "", millis(&t.SegmentAge, 1),
			"A new segment starts after this long. Unset: a quarter of the retention time, or 7 days where time deletes nothing.").
			or("log.roll.hours", time.Hour)},
		{"segment.bytes", dynamic("log.segment.bytes", "1073741824", int32Sized(&t.SegmentBytes, 14),
			"A new segment starts at this size.")},
		{"max.message.bytes", dynamic("message.max.bytes", "1048588", integer(&t.MaxMessageBytes, 0, math.MaxInt32),
			"The largest record batch that a producer may send, after compression.")},
		{"min.insync.replicas", clusterWide("min.insync.replicas", "", integer(&t.MinInsyncReplicas, 1, math.MaxInt32),
			"How many replicas `acks=all` needs in sync. Unset: 2 from three replicas up, otherwise 1.")},
		{"unclean.leader.election.enable", clusterWide("unclean.leader.election.enable", "false", boolean(&t.UncleanLeaderElection),
			"When no safe replica is left, elect one that may lack acknowledged records.")},
		{LeaderThrottledReplicas, dynamic("", "", replicaList{&t.LeaderThrottled},
			"The replicas that `leader.replication.throttled.rate` slows while they lead.")},
		{FollowerThrottledReplicas, dynamic("", "", replicaList{&t.FollowerThrottled},
			"The replicas that `follower.replication.throttled.rate` slows while they are out of sync.")},
		{"cleanup.policy", dynamic("log.cleanup.policy", "delete", cleanupPolicy{&t.Compact, &t.Delete},
			"`delete` drops old segments; `compact` keeps the newest record of each key.")},
		{"delete.retention.ms", dynamic("log.cleaner.delete.retention.ms", "86400000", millis(&t.DeleteRetention, 0),
			"How long compaction keeps a tombstone.")},
		{"min.cleanable.dirty.ratio", dynamic("log.cleaner.min.cleanable.ratio", "0.5", ratio{&t.MinCleanableRatio},
			"A log is compacted once this share of it is new since the last time.")},
		{"min.compaction.lag.ms", dynamic("log.cleaner.min.compaction.lag.ms", "0", millis(&t.MinCompactionLag, 0),
			"Compaction leaves records younger than this alone.")},
		{"max.compaction.lag.ms", dynamic("log.cleaner.max.compaction.lag.ms", maxLong, millis(&t.MaxCompactionLag, 1),
			"A log with a new record this old is compacted whatever its dirty ratio. As in Kafka, the newest segment waits for the next append.")},
		{"message.timestamp.type", dynamic("log.message.timestamp.type", "CreateTime",
			choice{&t.LogAppendTime, "CreateTime", "LogAppendTime"},
			"Whether a record keeps its producer's timestamp or gets the leader's.")},
		{"message.timestamp.before.max.ms", dynamic("log.message.timestamp.before.max.ms", maxLong, millis(&t.TimestampBeforeMax, 0),
			"A record stamped further in the past than this is refused.")},
		{"message.timestamp.after.max.ms", dynamic("log.message.timestamp.after.max.ms", "3600000", millis(&t.TimestampAfterMax, 0),
			"A record stamped further in the future than this is refused.")},
		{"compression.type", dynamic("compression.type", "producer",
			oneOf(&t.Compression, "producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"),
			"The codec that batches are stored in; `producer` keeps the one that they came in.")},
	}
}
