# Regular expressions for the functions of other packages that may skip the test that they are handed.
go_skip_helpers: ['(\w+\.)?[sS]kip\w*(\.\w+)?', 'testenv\.(MustHave|Needs)\w+']

# The values of GOOS, with those that Go reserves.
go_systems:
  [aix, android, darwin, dragonfly, freebsd, hurd, illumos, ios, js, linux, nacl, netbsd, openbsd, plan9, solaris,
   wasip1, wasip2, windows, zos]
