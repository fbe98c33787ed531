import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads 120 records from six partitions, in a group that goes from the classic protocol to the consumer protocol meanwhile. */
public class Switch {
    private static final String TOPICS = "read-.*";
    private static int read;

    public static void main(String[] args) {
        try (var modern = member(args[0], "consumer")) {
            try (var classic = member(args[0], "classic")) {
                classic.subscribe(Pattern.compile(TOPICS));
                pollUntil(List.of(classic), 10, () -> read == 10);
                modern.subscribe(new SubscriptionPattern(TOPICS));
                pollUntil(List.of(classic, modern), 10, () -> shares(classic) && shares(modern));
                pollUntil(List.of(classic, modern), 40, () -> read == 40);
            }
            pollUntil(List.of(modern), Integer.MAX_VALUE, () -> read >= 120);
        }
    }

    private static Consumer<String, String> member(String bootstrap, String protocol) {
        Map<String, Object> settings = Map.of("bootstrap.servers", bootstrap, "group.id", "switch", "group.protocol", protocol,
            "auto.offset.reset", "earliest", "max.poll.records", 1, "enable.auto.commit", false);
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    private static boolean shares(Consumer<String, String> member) {
        return member.assignment().size() == 3;
    }

    /** Prints and commits up to the most records in all, and puts any others back. */
    private static void pollUntil(List<Consumer<String, String>> members, int most, BooleanSupplier done) {
        for (int turn = 0; !done.getAsBoolean(); turn++) {
            var member = members.get(turn % members.size());
            var records = member.poll(Duration.ofMillis(100));
            for (var partition : records.partitions()) {
                var record = records.records(partition).getFirst();
                if (read == most) {
                    member.seek(partition, record.offset());
                    continue;
                }
                read++;
                System.out.println(record.value());
                member.commitSync(records.nextOffsets());
            }
        }
    }
}
