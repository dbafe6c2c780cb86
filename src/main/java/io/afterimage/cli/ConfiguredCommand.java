package io.afterimage.cli;

import io.afterimage.cli.output.ProgressLine;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command that takes the connector's settings. It returns its exit status. */
@SuppressWarnings("NullAway.Init")
abstract class ConfiguredCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @Spec CommandSpec command;
  @Mixin ConfigOptions config;

  PrintWriter out() {
    return command.commandLine().getOut();
  }

  PrintWriter err() {
    return command.commandLine().getErr();
  }

  /** A progress line that counts in this unit, such as "rows". */
  ProgressLine progress(String unit) {
    return new ProgressLine(err(), main.terminal(), unit);
  }

  ParameterException wrongUsage(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
