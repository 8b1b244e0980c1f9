# The R peers of `cargo xtask peers`. They answer as those of peers.py do.

peers <- list(
  kendall = list(pcaPP = function(x, y) pcaPP::cor.fk(x, y)),
  dcor = list(energy = function(x, y) sqrt(energy::dcor2d(x, y))),
  `dcor-5` = list(energy = function(x, y) energy::dcor(x, y)),
  cca = list(stats = function(x, y) cancor(x, y)$cor[1]),
  ace = list(acepack = function(x, y) with(acepack::ace(x, y), cor(tx, ty))),
  mic = list(minerva = function(x, y) minerva::mine_stat(x, y, measure = "mic"))
)

input <- file("stdin", "r")
while (length(line <- readLines(input, 1)) > 0) {
  request <- regmatches(line, regexec("(\\S+) (\\S+) (.*)", line))[[1]]
  columns <- matrix(readBin(request[4], "double", file.size(request[4]) / 8), as.integer(request[3]))
  first <- seq_len(ncol(columns) / 2)
  x <- columns[, first]
  y <- columns[, -first]
  for (package in names(peers[[request[2]]])) {
    # energy's fast method takes minutes beyond this.
    if (package == "energy" && nrow(columns) > 1e5) next
    if (!requireNamespace(package, quietly = TRUE)) {
      cat(package, "missing\n")
      next
    }
    times <- c()
    while (sum(times) < 0.2) {
      start <- Sys.time()
      value <- peers[[request[2]]][[package]](x, y)
      times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    }
    cat(package, median(times), format(value, digits = 17), "\n")
  }
  cat("end\n")
  flush(stdout())
}
