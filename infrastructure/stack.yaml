# scripts/package merges every YAML file of this folder into the template that Chalice makes from app.py.
Description: pricedawn - crawls competitors' shops every night and mails a price report every morning

Parameters:
  Stage:
    Type: String
    AllowedPattern: "[a-z][a-z0-9]{0,15}"
    Description: Part of every name, so that several stacks can share an account.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: "([^@,]+@[^@,]+)?"
    ConstraintDescription: must be one email address
    Description: Subscribed to the alarms' topic.
  FetcherMemory:
    Type: Number
    Default: 512
    MinValue: 256
    MaxValue: 10240
    ConstraintDescription: must be a number from 256 to 10240
    Description: MiB. Most of the bill for Lambda is this times the night's length.
  FetcherSubnets:
    Type: String
    Default: ""
    AllowedPattern: "(subnet-[0-9a-f]+(,subnet-[0-9a-f]+)*)?"
    ConstraintDescription: must be ids like subnet-0a1b2c3d, with commas between
    Description: Ids of private subnets behind a NAT gateway, with commas between, for a fixed address.
  FetcherSecurityGroups:
    Type: String
    Default: ""
    AllowedPattern: "(sg-[0-9a-f]+(,sg-[0-9a-f]+)*)?"
    ConstraintDescription: must be ids like sg-0a1b2c3d, with commas between
    Description: Ids, with commas between. Needed with FetcherSubnets.
  CatalogBucket:
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.-]*"
    ConstraintDescription: must be the name of a bucket, with no s3:// or path
    Description: Another bucket, when the settings name a file as s3://BUCKET/KEY.
  LogDays:
    Type: Number
    Default: 30
    AllowedValues: [7, 14, 30, 60, 90, 180, 365]
    ConstraintDescription: must be 7, 14, 30, 60, 90, 180 or 365
  UseRetainedTable: &retained
    Type: String
    Default: "no"
    AllowedValues: ["yes", "no"]
    Description: A deleted stack of this stage left it behind. scripts/deploy finds that out.
  UseRetainedBucket: *retained
  UseRetainedSecret: *retained

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasSubnets: !And [!Not [!Equals [!Ref FetcherSubnets, ""]], !Not [!Equals [!Ref FetcherSecurityGroups, ""]]]
  HasCatalogBucket: !Not [!Equals [!Ref CatalogBucket, ""]]
  MakesTable: !Equals [!Ref UseRetainedTable, "no"]
  MakesBucket: !Equals [!Ref UseRetainedBucket, "no"]
  MakesSecret: !Equals [!Ref UseRetainedSecret, "no"]

Outputs:
  BotPage:
    Description: For info_url under [bot].
    Value: !Sub ${Api.ApiEndpoint}/bot
  AlarmTopic:
    Value: !Ref AlarmTopic
