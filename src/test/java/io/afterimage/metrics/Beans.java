package io.afterimage.metrics;

import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The beans of one connector's first task, read as any JMX client would. */
public record Beans(String connector) {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  public Set<ObjectName> names() throws JMException {
    return SERVER.queryNames(name("*"), null);
  }

  public Map<String, @Nullable Object> task() throws JMException {
    return read(name("type=task"));
  }

  public Map<String, @Nullable Object> table(String table) throws JMException {
    return read(name("type=table,table=" + ObjectName.quote(table)));
  }

  public Map<String, @Nullable Object> source(String topic) throws JMException {
    return read(name("type=source,topic=" + ObjectName.quote(topic)));
  }

  public static Map<String, @Nullable Object> read(ObjectName bean) throws JMException {
    Map<String, @Nullable Object> values = new TreeMap<>();
    for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(bean).getAttributes()) {
      values.put(attribute.getName(), SERVER.getAttribute(bean, attribute.getName()));
    }
    return values;
  }

  private ObjectName name(String rest) throws JMException {
    return new ObjectName(
        "io.afterimage:connector=" + ObjectName.quote(connector) + ",task=0," + rest);
  }
}
