package io.afterimage;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.afterimage.sql.Session;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class ArchitectureTest {
  private static final String ROOT = "io.afterimage";
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  private static final String EVERYONE = "text util error";
  private static final String TABLES = "store schema sql change types";
  private static final String PIPELINE =
      "decode views repair signal metrics config dialect " + TABLES;
  private static final String VENDORS = "dialect.*";

  /**
   * What each package, with those below it, may use beside {@link #EVERYONE}. The root holds the
   * connector, its task and the converter.
   */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          Map.entry("cli", "root demo status verify history erase connect json " + PIPELINE),
          Map.entry("demo", "root connect " + PIPELINE),
          Map.entry("root", "connect json " + PIPELINE),
          Map.entry("connect", PIPELINE),
          Map.entry("repair", "verify " + TABLES),
          Map.entry("verify", "status views " + TABLES),
          Map.entry("status", "metrics signal views " + TABLES),
          Map.entry("signal", "config " + TABLES),
          Map.entry("history", TABLES),
          Map.entry("erase", TABLES),
          Map.entry("decode", "config json change types"),
          Map.entry("config", TABLES),
          Map.entry("views", TABLES),
          Map.entry("metrics", TABLES),
          Map.entry("store", "schema sql change types"),
          Map.entry("schema", "sql change types"),
          Map.entry("dialect", "sql types"),
          Map.entry("sql", "types"),
          Map.entry("change", "types"),
          Map.entry("types", ""),
          Map.entry("json", ""),
          Map.entry("text", ""),
          Map.entry("util", ""),
          Map.entry("error", ""));

  static Set<String> packages() {
    return MAY_USE.keySet();
  }

  @ParameterizedTest
  @MethodSource("packages")
  void dependenciesGoOneWay(String name) {
    noClasses()
        .that(in(name))
        .should()
        .dependOnClassesThat(
            resideInAPackage(ROOT + "..")
                .and(DescribedPredicate.not(in(name + " " + EVERYONE + " " + MAY_USE.get(name)))))
        .check(PRODUCT);
  }

  @Test
  void everyPackageHasAPlaceAndIsNullMarked() {
    JavaPackage root = PRODUCT.getPackage(ROOT);

    assertThat(root.getSubpackages()).map(JavaPackage::getRelativeName).isSubsetOf(packages());
    assertThat(root.getSubpackagesInTree()).allMatch(p -> p.isAnnotatedWith(NullMarked.class));
  }

  @Test
  void noPackagesFormACycle() {
    SlicesRuleDefinition.slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void everyPackageCanBeTakenInAtAGlance() {
    assertThat(PRODUCT.getPackage(ROOT).getSubpackagesInTree())
        .allSatisfy(
            p ->
                assertThat(p.getClasses())
                    .filteredOn(type -> type.isTopLevelClass() && !type.isArray())
                    .as(p.getName())
                    .hasSizeLessThanOrEqualTo(22));
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(PRODUCT.stream().map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.isEmpty() && !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  @Test
  void nothingOutsideADatabasesFolderUsesItsClassesOrItsDriver() {
    SlicesRuleDefinition.slices()
        .matching(ROOT + ".dialect.(*)..")
        .should()
        .notDependOnEachOther()
        .check(PRODUCT);
    noClasses()
        .that(DescribedPredicate.not(in(VENDORS)))
        .should()
        .dependOnClassesThat(
            in(VENDORS)
                .or(
                    resideInAnyPackage(
                        "org.postgresql..", "org.sqlite..", "org.mariadb..", "org.duckdb..")))
        .check(PRODUCT);
  }

  @Test
  void onlySessionsBeginAndEndTransactions() {
    noClasses()
        .that(DescribedPredicate.not(in("sql dialect")))
        .should()
        .callMethodWhere(
            target(owner(assignableTo(Session.class)))
                .and(target(nameMatching("begin|beginSnapshot|commit|rollback"))))
        .check(PRODUCT);
  }

  @Test
  void theCoreKnowsNeitherKafkaNorSql() {
    noClasses()
        .that(in("change types"))
        .should()
        .dependOnClassesThat(resideInAnyPackage("org.apache.kafka..", "java.sql..", "javax.sql.."))
        .check(PRODUCT);
  }

  @Test
  void everyLogLineIsMadePrintable() {
    noClasses()
        .that(DescribedPredicate.not(in("text")))
        .should()
        .dependOnClassesThat(belongToAnyOf(Logger.class, LoggerFactory.class))
        .check(PRODUCT);
  }

  @Test
  void theDatabaseSideDoesNotKnowKafka() {
    noClasses()
        .that(in("store schema sql dialect views repair verify status history"))
        .should()
        .dependOnClassesThat(resideInAPackage("org.apache.kafka.."))
        .check(PRODUCT);
  }

  /** Kafka's internal classes move between releases, and the plugin must load in all of them. */
  @Test
  void thePluginUsesOnlyKafkasPublicApiAndWhatItBundles() {
    classes()
        .that(DescribedPredicate.not(in("cli demo")))
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(
                ROOT + "..",
                "",
                "java..",
                "javax..",
                "org.jspecify..",
                "org.slf4j",
                "com.fasterxml.jackson..",
                "net.sf.jsqlparser..",
                "org.postgresql..",
                "org.sqlite..",
                "org.mariadb..",
                "org.duckdb..",
                "org.apache.kafka.clients.consumer",
                "org.apache.kafka.clients.producer",
                "org.apache.kafka.common",
                "org.apache.kafka.common.config",
                "org.apache.kafka.common.config.types",
                "org.apache.kafka.common.errors",
                "org.apache.kafka.common.header",
                "org.apache.kafka.common.serialization",
                "org.apache.kafka.connect.components",
                "org.apache.kafka.connect.connector",
                "org.apache.kafka.connect.data",
                "org.apache.kafka.connect.errors",
                "org.apache.kafka.connect.header",
                "org.apache.kafka.connect.sink",
                "org.apache.kafka.connect.storage"))
        .check(PRODUCT);
  }

  private static DescribedPredicate<JavaClass> in(String names) {
    Stream<String> patterns =
        Arrays.stream(names.strip().split(" +", -1))
            .map(name -> name.equals("root") ? ROOT : ROOT + "." + name + "..");
    return resideInAnyPackage(patterns.toArray(String[]::new));
  }
}
