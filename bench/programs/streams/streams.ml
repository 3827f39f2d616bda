type stream = { head : int; rest : stream Lazy.t }

let tail s = Lazy.force s.rest
let rec from n = { head = n; rest = lazy (from (n + 1)) }

let rec filter keep s =
  if keep s.head then { head = s.head; rest = lazy (filter keep (tail s)) } else filter keep (tail s)

let rec zip_with f a b = { head = f a.head b.head; rest = lazy (zip_with f (tail a) (tail b)) }

let rec sieve s =
  let p = s.head in
  { head = p; rest = lazy (sieve (filter (fun n -> n mod p <> 0) (tail s))) }

let rec nth s n = if n = 0 then s.head else nth (tail s) (n - 1)

let running_sum s =
  let rec sums = { head = 0; rest = lazy (zip_with (fun a b -> (a + b) mod 1000003) sums s) } in
  sums

let rec run count rounds hash =
  if rounds = 0 then hash
  else
    let primes = nth (running_sum (sieve (from 2))) (count + rounds) in
    let naturals = nth (running_sum (from rounds)) (count * 100) in
    run count (rounds - 1) (((hash * 31) + primes + naturals) mod 1000003)

let () = Printf.printf "%d\n" (run (int_of_string Sys.argv.(1)) (int_of_string Sys.argv.(2)) 0)
