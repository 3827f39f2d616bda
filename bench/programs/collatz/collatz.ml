let rec steps n taken =
  if n = 1 || n > 300000000 then taken
  else if n mod 2 = 0 then steps (n / 2) (taken + 1)
  else steps (3 * n + 1) (taken + 1)

let rec gcd a b = if b = 0 then a else gcd b (a mod b)

let rec run n hash = if n = 0 then hash else run (n - 1) ((hash + steps n 0 + gcd n hash) mod 1000003)

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (run (input 0) 0)
