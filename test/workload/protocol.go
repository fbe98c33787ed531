package workload

import "github.com/twmb/franz-go/pkg/kgo"

// protocols returns the ways in which a group's members may take part: in the classic protocol, in the consumer
// protocol, or in either, so that the group switches back and forth as they come and go.
func protocols(dice dice, t *topic) [][]kgo.Opt {
	// Classic members must share a balancer. These are an eager one and a cooperative one.
	classic := []kgo.Opt{kgo.Balancers([]kgo.GroupBalancer{kgo.RoundRobinBalancer(), kgo.CooperativeStickyBalancer()}[dice.IntN(2)])}
	uniform := []kgo.Opt{kgo.ServerSideBalancer(), kgo.Balancers(kgo.CooperativeStickyBalancer())}
	ranged := []kgo.Opt{kgo.ServerSideBalancer(), kgo.Balancers(kgo.RangeBalancer()), kgo.ConsumeRegex(), kgo.ConsumeTopics("^" + t.name + "$")}
	return [][][]kgo.Opt{{classic}, {uniform, ranged}, {classic, classic, uniform, ranged}}[dice.IntN(3)]
}
