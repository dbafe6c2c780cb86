package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.output.TextTable;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class TextTableTest {
  private final StringWriter printed = new StringWriter();
  private final TextTable table = new TextTable(new PrintWriter(printed), "name", "total");

  @Test
  void alignsNumbersRightAndAllowsForWideLetters() {
    table.row("注文書", "1,200");
    table.row("ada", 7);
    table.row(null, null);
    table.print();

    assertThat(printed.toString().lines())
        .containsExactly(
            "name    total", "------  -----", "注文書  1,200", "ada         7", "NULL     NULL");
  }

  @Test
  void aValueCannotBreakItsLineOrSteerTheTerminal() {
    table.row("a\nb\u001b[2J", 1);
    table.print();

    assertThat(printed.toString()).hasLineCount(3).contains("a\\nb\\x1b[2J");
  }

  @Test
  void aLongTableIsPrintedBeforeItEnds() {
    for (int i = 0; i < 1500; i++) {
      table.row("row", i);
    }
    assertThat(printed.toString()).contains(" 999");

    table.print();
    assertThat(printed.toString().lines().filter(line -> line.startsWith("row"))).hasSize(1500);
  }
}
