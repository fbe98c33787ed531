package broker

import (
	"cmp"
	"slices"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/metadata"
	"samsa.dev/samsa/broker/status"
)

// Status returns what /status serves.
func (b *Broker) Status() status.Broker {
	s := status.Broker{
		ID: b.static.ID, Rack: b.static.Rack, Version: Version(), Controller: int32(ident.NoBroker),
		Ready: b.isReady(), Stopping: b.life.Err() != nil, PEMFiles: b.ports.files.Hashes(),
	}
	s.Listeners = map[string]string{}
	for _, l := range b.ports.self.Listeners {
		s.Listeners[l.Name] = config.Listener{Host: l.Host, Port: l.Port}.Address()
	}
	n := b.node.Load()
	if n == nil {
		s.WaitingFor = "recovering the logs in " + b.static.LogDir
		return s
	}
	if err := b.failure(); err != nil { // the parts' locks may be held by whoever waits for a hung disk
		s.WaitingFor = "stopping: " + err.Error()
		return s
	}
	_, behind := n.replicas.CaughtUp()
	s.WaitingFor = cmp.Or(n.member.Waiting(), behind)
	if !s.Ready {
		s.WaitingFor = cmp.Or(s.WaitingFor, "joining the cluster")
	}
	membership := n.member.Stats()
	s.Epoch, s.MetadataLost = int64(membership.BrokerEpoch), membership.StoreEmpty
	disk, replicas := n.logs.Stats(), n.replicas.Stats()
	s.Disk = status.Disk{LogBytes: disk.LogBytes, FreeBytes: disk.DiskFreeBytes, TotalBytes: disk.DiskTotalBytes, Full: disk.DiskFull}
	s.Partitions = status.Partitions{
		Hosted: replicas.Replicas, OutOfSync: replicas.Behind, Led: replicas.Leaders,
		UnderReplicated: replicas.UnderReplicated, UnderMinISR: replicas.UnderMinISR,
	}
	if image := n.member.Image(); image != nil {
		s.ClusterID, s.Controller, s.Partitions.Offline = image.ClusterID, int32(image.Controller), countOffline(image, n.ports.self.ID)
	}
	return s
}

func countOffline(image *metadata.Image, self ident.Broker) (offline int) {
	for _, p := range image.Partitions() {
		if p.Leader == ident.NoBroker && slices.Contains(p.Replicas, self) {
			offline++
		}
	}
	return offline
}
