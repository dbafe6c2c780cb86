package io.afterimage.metrics;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanRegistration;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/** Named whole numbers, read-only, as one JMX bean. All are declared before it is registered. */
final class Bean implements DynamicMBean, MBeanRegistration {
  /** Null while there is nothing to measure. */
  @FunctionalInterface
  interface Gauge {
    @Nullable Long read();
  }

  private record Metric(MBeanAttributeInfo info, Gauge gauge) {}

  private final String description;
  private final Map<String, Metric> metrics = new LinkedHashMap<>();
  private volatile @Nullable ObjectName registeredAs;

  Bean(String description) {
    this.description = description;
  }

  void gauge(String name, String meaning, Gauge gauge) {
    var info = new MBeanAttributeInfo(name, Long.class.getName(), meaning, true, false, false);
    metrics.put(name, new Metric(info, gauge));
  }

  AtomicLong number(String name, String meaning) {
    AtomicLong number = new AtomicLong();
    gauge(name, meaning, number::get);
    return number;
  }

  /** Null once anyone has unregistered it. */
  @Nullable ObjectName registeredAs() {
    return registeredAs;
  }

  @Override
  public @Nullable Object getAttribute(String name) throws AttributeNotFoundException {
    Metric metric = metrics.get(name);
    if (metric == null) {
      throw new AttributeNotFoundException(name);
    }
    return metric.gauge().read();
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    AttributeList found = new AttributeList();
    for (String name : names) {
      Metric metric = metrics.get(name);
      if (metric != null) {
        found.add(new Attribute(name, metric.gauge().read()));
      }
    }
    return found;
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] attributes =
        metrics.values().stream().map(Metric::info).toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(getClass().getName(), description, attributes, null, null, null);
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " is read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String operation, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(operation));
  }

  @Override
  public ObjectName preRegister(MBeanServer server, ObjectName name) {
    registeredAs = name;
    return name;
  }

  @Override
  public void postRegister(Boolean done) {
    if (!done) {
      registeredAs = null;
    }
  }

  @Override
  public void preDeregister() {}

  @Override
  public void postDeregister() {
    registeredAs = null;
  }
}
