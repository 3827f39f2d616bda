type tree = Number of int | Operation of int * tree * tree

let next seed = ((seed * 1021) + 12345) mod 1048573

let rec write depth seed rest =
  if depth = 0 || seed mod 11 = 0 then (seed mod 100) :: rest
  else
    let a = next seed in
    let b = next (a + 1) and operator = -1 - (a mod 3) in
    if b mod 2 = 0 then -4 :: write (depth - 1) a (operator :: write (depth - 1) b (-5 :: rest))
    else write (depth - 1) a (operator :: write (depth - 1) b rest)

let rec factor = function
  | -4 :: rest ->
      let inner, rest = sum rest in
      (inner, List.tl rest)
  | number :: rest -> (Number number, rest)
  | [] -> failwith "expected a factor"

and more_factors left = function
  | -3 :: rest ->
      let right, rest = factor rest in
      more_factors (Operation (-3, left, right)) rest
  | tokens -> (left, tokens)

and product tokens =
  let first, rest = factor tokens in
  more_factors first rest

and more_terms left = function
  | ((-1 | -2) as operator) :: rest ->
      let right, rest = product rest in
      more_terms (Operation (operator, left, right)) rest
  | tokens -> (left, tokens)

and sum tokens =
  let first, rest = product tokens in
  more_terms first rest

let rec value = function
  | Number n -> n
  | Operation (operator, left, right) ->
      let a = value left in
      let b = value right in
      (if operator = -1 then a + b else if operator = -2 then a - b else a * b) mod 10007

let rec run depth rounds hash =
  if rounds = 0 then hash
  else run depth (rounds - 1) (((hash * 31) + value (fst (sum (write depth rounds [])))) mod 1000003)

let () = Printf.printf "%d\n" (run (int_of_string Sys.argv.(1)) (int_of_string Sys.argv.(2)) 0)
