"""The meson-keras command: one module per subcommand, each a thin call into the library."""
