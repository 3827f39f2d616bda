let rec escape x y cx cy steps =
  if steps = 200 then steps
  else
    let xx = x * x / 4096 and yy = y * y / 4096 in
    if xx + yy > 16384 then steps else escape (xx - yy + cx) (x * y / 2048 + cy) cx cy (steps + 1)

let rec row i j side hash =
  if j = side then hash
  else
    let steps = escape 0 0 (j * 12288 / side - 8192) (i * 8192 / side - 4096) 0 in
    row i (j + 1) side ((hash + steps) mod 1000003)

let rec rows i side hash = if i = side then hash else rows (i + 1) side (row i 0 side hash)

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (rows 0 (input 0) 0)
