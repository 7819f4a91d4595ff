# The languages whose test files Skipwarden names as not read, by the ending of the file.
other_languages:
  { .bats: Bats, .clj: Clojure, .cs: C#, .dart: Dart, .erl: Erlang, .ex: Elixir, .exs: Elixir, .fs: F#,
    .groovy: Groovy, .hs: Haskell, .jl: Julia, .kt: Kotlin, .lua: Lua, .m: Objective-C or MATLAB, .ml: OCaml,
    .php: PHP, .R: R, .rb: Ruby, .scala: Scala, .swift: Swift, .zig: Zig }
