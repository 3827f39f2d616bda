let rec ackermann m n =
  if m = 0 then n + 1
  else if n = 0 then ackermann (m - 1) 1
  else ackermann (m - 1) (ackermann m (n - 1))

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (ackermann (input 0) (input 1))
